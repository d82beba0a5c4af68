# For this chart, beside the two others in this folder.
image:
  repository: registry.example.com/journeyman
settings:
  public_url: https://journeyman.example.com
  most_awake: 60
  readers_per_node: 2
  chat_model: {url: "http://vllm:8000/v1", name: qwen3, local: true}
secrets:
  chatModelKey: {name: journeyman, key: chat-model-key}
  platforms: journeyman-platforms
ray:
  actors:
    replicas: 3
    resources:
      requests: {cpu: "4", memory: 9Gi}
      limits: {cpu: "8", memory: 9Gi}
ingress:
  enabled: true
  className: traefik
