# One host: Journeyman with its private Ray, Neo4j and Qdrant. Only the HTTP service is published, on loopback.
name: journeyman

services:
  journeyman:
    build: .
    restart: unless-stopped
    depends_on:
      neo4j: {condition: service_healthy}
      qdrant: {condition: service_started}
    environment:
      JOURNEYMAN_HOST: 0.0.0.0
      JOURNEYMAN_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8470}
      JOURNEYMAN_STORE: bolt://neo4j:7687
      JOURNEYMAN_STORE_USER: neo4j
      JOURNEYMAN_STORE_PASSWORD: ${NEO4J_PASSWORD:?Set it in .env}
      JOURNEYMAN_INDEX: http://qdrant:6333
      JOURNEYMAN_INDEX_KEY: ${QDRANT_KEY:?Set it in .env}
      # Passed on only if .env sets it. By default, up to one reader runs for every four cores, in about 850 MB each.
      JOURNEYMAN_READERS_PER_NODE:
    ports: ["127.0.0.1:8470:8470"]
    volumes: ["home:/var/lib/journeyman"]
    shm_size: 256m
    read_only: true  # the image has the models, from `journeyman model fetch`
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8470/readyz', timeout=4)"]
      interval: 15s
      start_period: 2m

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set it in .env}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
    volumes: ["neo4j:/data"]
    healthcheck:
      test: [CMD, bash, -c, "echo > /dev/tcp/127.0.0.1/7687"]
      interval: 5s
      retries: 60

  qdrant:
    image: qdrant/qdrant:v1.19.0
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_KEY:?Set it in .env}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant:/qdrant/storage"]

volumes:
  home:
  neo4j:
  qdrant:
