FROM python:3.11-slim-bookworm

RUN apt-get update && apt-get install -y --no-install-recommends git openssh-client tini && rm -rf /var/lib/apt/lists/*

# In no virtual environment: KubeRay runs `ray health-check` in a login shell, which resets PATH.
COPY pyproject.toml requirements.lock README.md /src/
COPY journeyman /src/journeyman
RUN pip install --no-cache-dir --disable-pip-version-check -c /src/requirements.lock /src && rm -r /src

# Every node finds the embedder here, and none needs the model hub.
RUN HF_HUB_DISABLE_TELEMETRY=1 python -c "import huggingface_hub as hub; hub.snapshot_download( \
        'Xenova/all-MiniLM-L6-v2', local_dir='/opt/embedder', token=False, \
        allow_patterns=['onnx/model_quantized.onnx', 'tokenizer.json'])" \
    && chmod -R a+rX /opt/embedder

RUN useradd --uid 10001 --create-home --home-dir /var/lib/journeyman journeyman
USER 10001
WORKDIR /var/lib/journeyman
ENV JOURNEYMAN_HOME=/var/lib/journeyman JOURNEYMAN_EMBEDDER=/opt/embedder
EXPOSE 8470
ENTRYPOINT ["tini", "--", "journeyman"]
CMD ["serve"]
