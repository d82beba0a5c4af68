FROM python:3.11-slim-bookworm

RUN apt-get update && apt-get install -y --no-install-recommends git openssh-client tini && rm -rf /var/lib/apt/lists/*

# In no virtual environment: KubeRay runs `ray health-check` in a login shell, which resets PATH.
COPY pyproject.toml requirements.lock README.md /src/
COPY journeyman /src/journeyman
RUN pip install --no-cache-dir --disable-pip-version-check -c /src/requirements.lock "/src[anthropic,bedrock,google]" \
    && rm -r /src

# Every node finds the prepared models here, so none needs the model hub or writes to its root.
ENV JOURNEYMAN_MODELS_FOLDER=/opt/models
RUN HF_HOME=/tmp/hub journeyman model fetch && rm -r /tmp/hub && chmod -R a+rX /opt/models

RUN useradd --uid 10001 --create-home --home-dir /var/lib/journeyman journeyman
USER 10001
WORKDIR /var/lib/journeyman
ENV JOURNEYMAN_HOME=/var/lib/journeyman
EXPOSE 8470
ENTRYPOINT ["tini", "--", "journeyman"]
CMD ["serve"]
