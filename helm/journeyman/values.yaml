image:
  # Build it from the Dockerfile, and push it to your own registry. The build runs `journeyman model fetch`,
  # so no pod downloads a model, and the root stays read-only.
  repository: journeyman
  tag: ""  # the chart's appVersion, if empty
  pullPolicy: IfNotPresent
  pullSecrets: []

# Becomes journeyman.toml. Any setting may go here, except secrets and those that the chart sets itself.
settings:
  public_url: https://journeyman.example.com
  store: bolt://neo4j:7687
  store_user: neo4j
  # For Neo4j under a private CA, use bolt+s:// and add --set-file settings.store_ca=ca.pem
  store_ca: ""
  index: http://qdrant:6333
  log_format: json
  # Each reader holds the models, in about 850 MB, and each extractor the same in about 600 MB. The numbers are fixed here,
  # since a pod without a CPU limit would count its machine's cores. Give a reader up to four cores.
  readers_per_node: 1
  extractors_per_node: 2
  most_awake: 24

# The chart makes no Secret. An empty name leaves one out.
secrets:
  rayToken: {name: journeyman, key: ray-token}
  storePassword: {name: journeyman, key: neo4j-password}
  indexKey: {name: journeyman, key: qdrant-key}
  chatModelKey: {name: "", key: chat-model-key}
  # A Secret of JOURNEYMAN_SECRET_* variables, for platform secrets that aren't given through the console or the CLI.
  platforms: ""

# Platform secrets and Git mirrors, which all replicas must see. Only the service's pods mount it.
shared:
  existingClaim: ""
  storageClass: ""
  accessMode: ReadWriteMany
  size: 10Gi

service:
  replicas: 2
  # Recreate never has two versions write to one catalog. RollingUpdate suits a change of settings.
  strategy: Recreate
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {memory: 4Gi}
  nodeSelector: {}
  tolerations: []

ray:
  head:
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {memory: 2Gi}
    nodeSelector: {}
    tolerations: []
  actors:
    replicas: 2
    # Add replicas to answer more questions. The chart refuses a memory limit that is too low for `settings`.
    resources:
      requests: {cpu: "2", memory: 7Gi}
      limits: {cpu: "4", memory: 7Gi}
    nodeSelector: {}
    tolerations: []

ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: journeyman-tls

networkPolicy:
  enabled: true
  # Who may reach the HTTP service, and who the metrics. Ray's ports are shut to all but this release's own nodes.
  httpFrom:
    - namespaceSelector: {}
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # The clouds' metadata services.
  shutIPv4: [169.254.0.0/16, 100.100.100.200/32, 168.63.129.16/32]
  shutIPv6: ["fe80::/10", "fd00:ec2::254/128", "fd20:ce::254/128"]

backup:
  enabled: true
  schedule: "17 2 * * *"
  keepDays: 14
  existingClaim: ""
  storageClass: ""
  size: 50Gi
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 4Gi}
