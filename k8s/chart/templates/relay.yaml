{{- if .Values.relay.secret }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: belfry-relay
spec:
  replicas: {{ .Values.relay.replicas }}
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-relay }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-relay, app.kubernetes.io/part-of: belfry }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
    spec:
      {{- include "belfry.imagePod" . | nindent 6 }}
          args: [relay]
          envFrom:
            - secretRef: { name: {{ .Values.relay.secret | quote }} }
          env:
            - { name: BELFRY_URL, value: "http://belfry-api:8080" }
          resources: {{ toJson .Values.relay.resources }}
          ports:
            - { name: http, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
{{- end }}
