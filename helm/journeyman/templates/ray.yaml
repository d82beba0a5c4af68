{{- include "journeyman.checkMemory" . -}}
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: {{ include "journeyman.name" . }}
  labels:
    {{- include "journeyman.labels" . | nindent 4 }}
  annotations:
    # Each node is started by `journeyman node`, and never by `ray start`.
    ray.io/overwrite-container-cmd: "true"
spec:
  rayVersion: 2.60.1
  headGroupSpec:
    serviceType: ClusterIP
    rayStartParams: {}
    template:
      {{- include "journeyman.rayPod" (list . "head" .Values.ray.head) | nindent 6 }}
  workerGroupSpecs:
    - groupName: actors
      replicas: {{ .Values.ray.actors.replicas }}
      minReplicas: {{ .Values.ray.actors.replicas }}
      maxReplicas: {{ .Values.ray.actors.replicas }}
      rayStartParams: {}
      template:
        {{- include "journeyman.rayPod" (list . "actors" .Values.ray.actors) | nindent 8 }}
