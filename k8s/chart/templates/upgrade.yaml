# New pods stand by while the store has an older format, so `helm upgrade --wait` would never get to a later hook.
apiVersion: batch/v1
kind: Job
metadata:
  name: belfry-upgrade
  annotations: { helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded" }
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-upgrade, app.kubernetes.io/part-of: belfry }
    spec:
      restartPolicy: Never
      {{- include "belfry.ownPod" . | nindent 6 }}
          args: [upgrade]
