{{/* Short enough that KubeRay doesn't clip the names that it makes from it. */}}
{{- define "journeyman.name" -}}
{{ .Release.Name | trunc 36 | trimSuffix "-" }}
{{- end }}

{{- define "journeyman.labels" -}}
app.kubernetes.io/name: journeyman
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* For pods. KubeRay puts the usual labels to its own use. Takes the root and the part. */}}
{{- define "journeyman.part" -}}
journeyman/release: {{ (index . 0).Release.Name | quote }}
journeyman/part: {{ index . 1 }}
{{- end }}

{{- define "journeyman.settings" -}}
{{- $own := dict "host" "0.0.0.0" "port" 8470 "metrics_host" "0.0.0.0" "metrics_port" 9470 -}}
{{- $_ := set $own "ray_address" (printf "%s-head-svc:6379" (include "journeyman.name" .)) -}}
{{- $_ = set $own "secrets" "/shared/secrets" -}}
{{- $_ = set $own "mirrors" "/shared/mirrors" -}}
{{ merge $own .Values.settings | toToml }}
{{- end }}

{{/* Fails if a pod that runs actors would be killed for memory under load, with one such pod down. */}}
{{- define "journeyman.checkMemory" -}}
{{- $pods := int .Values.ray.actors.replicas -}}
{{- $name := ternary "ray.actors" "service" (gt $pods 0) -}}
{{- $part := ternary .Values.ray.actors .Values.service (gt $pods 0) -}}
{{- $workers := ceil (divf .Values.settings.most_awake (max 1 (sub $pods 1))) -}}
{{- $needed := add 1024 (mul 850 .Values.settings.readers_per_node) (mul 600 .Values.settings.extractors_per_node) (mul 160 $workers) -}}
{{- with dig "limits" "memory" "" $part.resources -}}
{{- $units := dict "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 -}}
{{- $unit := regexFind "[A-Za-z]*$" (toString .) -}}
{{- if lt (mulf (trimSuffix $unit (toString .)) (get $units $unit | default 1)) (mulf $needed 1048576) -}}
{{- fail (printf "%s.resources.limits.memory is %v, and its actors need %dMi. Raise it, or lower readers_per_node, extractors_per_node or most_awake in settings." $name . $needed) -}}
{{- end -}}
{{- end -}}
{{- end }}

{{/* What every pod has. Takes the root and the part's values. */}}
{{- define "journeyman.pod" -}}
automountServiceAccountToken: false
{{- /* A Service named journeyman would otherwise set JOURNEYMAN_PORT, which is one of our settings. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with (index . 0).Values.image.pullSecrets }}
imagePullSecrets:
{{- range . }}
  - name: {{ . | quote }}
{{- end }}
{{- end }}
{{- with (index . 1).nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with (index . 1).tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "journeyman.container" -}}
{{- $root := index . 0 -}}
image: {{ printf "%s:%s" $root.Values.image.repository ($root.Values.image.tag | default $root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
resources: {{ toJson (index . 1).resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "journeyman.volumes" -}}
- {name: home, emptyDir: {}}
- {name: tmp, emptyDir: {}}
- {name: settings, configMap: {name: {{ include "journeyman.name" . | quote }}}}
{{- end }}

{{- define "journeyman.mounts" -}}
- {name: home, mountPath: /var/lib/journeyman}
- {name: settings, mountPath: /var/lib/journeyman/journeyman.toml, subPath: journeyman.toml, readOnly: true}
- {name: tmp, mountPath: /tmp}
{{- end }}

{{/* Takes a variable's name and an entry of `secrets`. */}}
{{- define "journeyman.secret" -}}
{{- if (index . 1).name -}}
- name: {{ index . 0 }}
  valueFrom: {secretKeyRef: {{ toJson (index . 1) }}}
{{- end }}
{{- end }}

{{- define "journeyman.nodeEnv" -}}
- name: JOURNEYMAN_NODE_ADDRESS
  valueFrom: {fieldRef: {fieldPath: status.podIP}}
{{ include "journeyman.secret" (list "RAY_AUTH_TOKEN" .Values.secrets.rayToken) }}
{{- end }}

{{/* A pod of the Ray cluster. Its one secret is Ray's token. Takes the root, the part and its values. */}}
{{- define "journeyman.rayPod" -}}
{{- $root := index . 0 -}}
{{- $head := eq (index . 1) "head" -}}
metadata:
  labels:
    {{- include "journeyman.part" . | nindent 4 }}
spec:
  {{- include "journeyman.pod" (list $root (index . 2)) | nindent 2 }}
  containers:
    - name: ray
      {{- include "journeyman.container" (list $root (index . 2)) | nindent 6 }}
      command: [tini, --, journeyman]
      args: [node, {{ if $head }}--head, {{ end }}--port, "6379", --json]
      env:
        {{- include "journeyman.nodeEnv" $root | nindent 8 }}
        {{- /* For `ray health-check`, in the init container that KubeRay adds. */}}
        - {name: RAY_AUTH_MODE, value: token}
        - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
        - {name: RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER, value: "0"}
      ports:
        - {name: {{ ternary "gcs-server" "raylet" $head }}, containerPort: 6379}
      {{- /* KubeRay's own probes ask Ray's dashboard, which is off. */}}
      startupProbe: {tcpSocket: {port: 6379}, periodSeconds: 2, failureThreshold: 90}
      readinessProbe: {tcpSocket: {port: 6379}, periodSeconds: 5}
      livenessProbe: {tcpSocket: {port: 6379}, periodSeconds: 10, failureThreshold: 6}
      volumeMounts:
        {{- include "journeyman.mounts" $root | nindent 8 }}
  volumes:
    {{- include "journeyman.volumes" $root | nindent 4 }}
{{- end }}

{{/* Takes the root, a name's ending, values and an access mode. It outlives the release. */}}
{{- define "journeyman.claim" -}}
{{- $root := index . 0 -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "journeyman.name" $root }}-{{ index . 1 }}
  labels:
    {{- include "journeyman.labels" $root | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [{{ index . 3 }}]
  {{- with (index . 2).storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources: {requests: {storage: {{ (index . 2).size | quote }}}}
{{- end }}
