{{- with .Values.backup }}
{{- if .claim }}
{{- if not $.Values.redis.bundled }}
{{- fail "backup.claim is for the bundled Redis. Back up your own with its own tools." }}
{{- end }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: belfry-backup
spec:
  schedule: {{ .schedule | quote }}
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 3000
      template:
        {{- include "belfry.backupPod" (dict "script" "backup" "Values" $.Values) | nindent 8 }}
                - { name: PEERS, value: {{ include "belfry.three" "belfry-redis-#.belfry-redis" | replace "," " " }} }
                - { name: KEEP, value: {{ .keep | quote }} }
              resources:
                requests: { cpu: 50m, memory: 32Mi }
{{- end }}
{{- end }}
