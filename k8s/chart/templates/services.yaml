{{- range $role := ternary (list "api") (list "api" "poller" "worker") .Values.standalone }}
{{- $name := print "belfry-" $role }}
{{- $values := index $.Values $role }}
{{- $scales := gt (int $values.maxReplicas) (int $values.minReplicas) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  {{- if not $scales }}
  replicas: {{ $values.minReplicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: {{ $name }} }
  template:
    metadata:
      labels: { app.kubernetes.io/name: {{ $name }}, app.kubernetes.io/part-of: belfry }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
    spec:
      # BELFRY_DRAIN_TIMEOUT is 25 s, and giving back what is left takes a few more.
      terminationGracePeriodSeconds: 40
      # No node has all of them. The pods that a rollout replaces do not count, and nor does a node that is drained.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          minDomains: 2
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: { app.kubernetes.io/name: {{ $name }} }
      {{- include "belfry.ownPod" $ | nindent 6 }}
            {{- if eq $role "api" }}
            - name: BELFRY_ADMIN_KEY
              valueFrom:
                secretKeyRef: { name: belfry-admin, key: key }
          lifecycle:
            # Until the Service has stopped sending it requests.
            preStop:
              exec: { command: [sleep, "5"] }
            {{- end }}
          args: [{{ ternary "standalone" $role $.Values.standalone }}]
          resources: {{ toJson $values.resources }}
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
---
{{ include "belfry.budget" $name }}
{{- if $scales }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $name }} }
  minReplicas: {{ $values.minReplicas }}
  maxReplicas: {{ $values.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 500m }
{{- end }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-api
spec:
  selector: { app.kubernetes.io/name: belfry-api }
  ports:
    - { name: http, port: 8080, targetPort: http }
