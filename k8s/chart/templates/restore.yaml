{{- with .Values.backup.restore }}
{{- if not $.Values.backup.claim }}
{{- fail "backup.restore needs backup.claim, the claim that has the file." }}
{{- end }}
{{- $begun := lookup "v1" "ConfigMap" $.Release.Namespace "belfry-restore" | dig "data" "RESTORE_FILE" "" }}
{{- if and (ne $begun .) (lookup "v1" "PersistentVolumeClaim" $.Release.Namespace "data-belfry-redis-0") }}
{{- fail "backup.restore is for a new installation, and this namespace has Redis's volumes. Install into another namespace." }}
{{- end }}
# Redis and the services read this, where it exists.
apiVersion: v1
kind: ConfigMap
metadata:
  name: belfry-restore
data:
  RESTORE_FROM: belfry-restore
  RESTORE_FILE: {{ quote . }}
  {{- /* A value that the backup remembers would pause nothing. */}}
  BELFRY_START_PAUSED: {{ lookup "v1" "PersistentVolumeClaim" $.Release.Namespace $.Values.backup.claim | dig "metadata" "uid" "" | print "restore-" . | quote }}
{{- if $.Release.IsInstall }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: belfry-restore
spec:
  backoffLimit: 2
  template:
    {{- include "belfry.backupPod" (dict "script" "restore" "Values" $.Values) | nindent 4 }}
            - { name: FILE, value: {{ quote . }} }
          resources:
            requests: { cpu: 50m, memory: {{ dig "requests" "memory" "1Gi" $.Values.redis.resources }} }
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-restore
spec:
  selector: { app.kubernetes.io/name: belfry-restore }
  ports: [{ name: redis, port: 6379 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-restore
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-restore }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: belfry-redis }
      ports: [{ port: 6379 }]
{{- end }}
{{- end }}
