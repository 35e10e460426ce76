{{/* What every pod and every container has. */}}
{{- define "belfry.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
{{- end }}

{{- define "belfry.confined" -}}
allowPrivilegeEscalation: false
capabilities: { drop: [ALL] }
{{- end }}

{{/* The start of a pod that runs Belfry's image. */}}
{{- define "belfry.imagePod" -}}
{{ include "belfry.pod" . }}
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
containers:
  - name: belfry
    image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
    securityContext:
      {{- include "belfry.confined" . | nindent 6 }}
      readOnlyRootFilesystem: true
{{- end }}

{{/* The same with the services' settings, up to its container's `env`. */}}
{{- define "belfry.ownPod" -}}
{{ include "belfry.imagePod" . }}
    envFrom:
      - configMapRef: { name: belfry, optional: true }
      - configMapRef: { name: belfry-restore, optional: true }
      - secretRef: { name: belfry-secrets-key, optional: true }
      - secretRef: { name: belfry-servers }
    env:
      {{- range $name, $value := include "belfry.settings" . | fromYaml }}
      - { name: {{ $name }}, value: {{ $value | toString | quote }} }
      {{- end }}
{{- end }}

{{/* A pod that runs a script of redis/ beside the backups, up to its container's `env`. */}}
{{- define "belfry.backupPod" -}}
metadata:
  labels: { app.kubernetes.io/name: belfry-{{ .script }}, app.kubernetes.io/part-of: belfry }
spec:
  {{- include "belfry.pod" . | nindent 2 }}
  restartPolicy: Never
  securityContext:
    {{- include "belfry.asServer" . | nindent 4 }}
  volumes:
    - { name: scripts, configMap: { name: belfry-redis } }
    - { name: backups, persistentVolumeClaim: { claimName: {{ .Values.backup.claim | quote }} } }
  containers:
    - name: {{ .script }}
      image: {{ .Values.redis.image }}
      command: [sh, /scripts/{{ .script }}.sh]
      securityContext:
        {{- include "belfry.confined" . | nindent 8 }}
      volumeMounts:
        - { name: scripts, mountPath: /scripts }
        - { name: backups, mountPath: /data }
      env:
        - name: REDISCLI_AUTH
          valueFrom:
            secretKeyRef: { name: belfry-redis, key: password }
{{- end }}

{{- define "belfry.asServer" -}}
runAsNonRoot: true
runAsUser: 1000
runAsGroup: 1000
fsGroup: 1000
fsGroupChangePolicy: OnRootMismatch
seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "belfry.settings" -}}
{{- $own := dict }}
{{- if and .Values.kafka.bundled (not .Values.standalone) }}
{{- $_ := set $own "BELFRY_KAFKA_BROKERS" (include "belfry.three" "belfry-kafka-#.belfry-kafka:9092") }}
{{- $_ := set $own "BELFRY_KAFKA_REPLICATION_FACTOR" "3" }}
{{- end }}
{{- if and .Values.etcd.bundled (not .Values.standalone) }}
{{- $_ := set $own "BELFRY_ETCD_ENDPOINTS" (include "belfry.three" "http://belfry-etcd-#.belfry-etcd:2379") }}
{{- end }}
{{- mergeOverwrite $own .Values.settings | toYaml }}
{{- end }}

{{/* A text for each of three pods, whose number takes the place of #. */}}
{{- define "belfry.three" -}}
{{ replace "#" "0" . }},{{ replace "#" "1" . }},{{ replace "#" "2" . }}
{{- end }}

{{- define "belfry.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: {{ . }} }
{{- end }}

{{/* The start of a server's StatefulSet, up to its containers. It takes a name and that server's values. */}}
{{- define "belfry.statefulSet" -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .name }}
spec:
  serviceName: {{ .name }}
  replicas: 3
  # None is ready until a majority is up.
  podManagementPolicy: Parallel
  minReadySeconds: 20
  selector:
    matchLabels: { app.kubernetes.io/name: {{ .name }} }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: {{ .values.storage }} }
  template:
    metadata:
      labels: { app.kubernetes.io/name: {{ .name }}, app.kubernetes.io/part-of: belfry }
      {{- with .scripts }}
      annotations: { belfry/scripts: {{ sha256sum . | trunc 16 | quote }} }
      {{- end }}
    spec:
      {{- include "belfry.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: 60
      securityContext:
        {{- include "belfry.asServer" . | nindent 8 }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app.kubernetes.io/name: {{ .name }} }
{{- end }}
