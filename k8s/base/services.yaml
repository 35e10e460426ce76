# Made by scripts/k8s-render from k8s/chart. Change it there, or with a patch.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belfry-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-api }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belfry-poller
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-poller }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belfry-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-worker }
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-api
spec:
  selector: { app.kubernetes.io/name: belfry-api }
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: belfry-api
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-api }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-api, app.kubernetes.io/part-of: belfry }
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
            matchLabels: { app.kubernetes.io/name: belfry-api }
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: belfry
          image: belfry:latest
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            readOnlyRootFilesystem: true
          envFrom:
            - configMapRef: { name: belfry, optional: true }
            - configMapRef: { name: belfry-restore, optional: true }
            - secretRef: { name: belfry-secrets-key, optional: true }
            - secretRef: { name: belfry-servers }
          env:
            - name: BELFRY_ADMIN_KEY
              valueFrom:
                secretKeyRef: { name: belfry-admin, key: key }
          lifecycle:
            # Until the Service has stopped sending it requests.
            preStop:
              exec: { command: [sleep, "5"] }
          args: [api]
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"250m","memory":"256Mi"}}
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: belfry-poller
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-poller }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-poller, app.kubernetes.io/part-of: belfry }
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
            matchLabels: { app.kubernetes.io/name: belfry-poller }
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: belfry
          image: belfry:latest
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            readOnlyRootFilesystem: true
          envFrom:
            - configMapRef: { name: belfry, optional: true }
            - configMapRef: { name: belfry-restore, optional: true }
            - secretRef: { name: belfry-secrets-key, optional: true }
            - secretRef: { name: belfry-servers }
          env:
          args: [poller]
          resources: {"limits":{"memory":"512Mi"},"requests":{"cpu":"250m","memory":"192Mi"}}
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: belfry-worker
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-worker, app.kubernetes.io/part-of: belfry }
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
            matchLabels: { app.kubernetes.io/name: belfry-worker }
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: belfry
          image: belfry:latest
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            readOnlyRootFilesystem: true
          envFrom:
            - configMapRef: { name: belfry, optional: true }
            - configMapRef: { name: belfry-restore, optional: true }
            - secretRef: { name: belfry-secrets-key, optional: true }
            - secretRef: { name: belfry-servers }
          env:
          args: [worker]
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"250m","memory":"256Mi"}}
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
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: belfry-api
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: belfry-api }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 500m }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: belfry-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: belfry-worker }
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 500m }
---
# Nothing may call a pod of Belfry's, but Prometheus and what other policies allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: belfry }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: 8080 }]
---
# The api asks every caller for a key.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-api
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-api }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8080 }]
---
# Workers call what users name. They refuse link-local addresses themselves, and this is a second fence.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-worker
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-worker }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - namespaceSelector: {}
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16] }
        - ipBlock: { cidr: "::/0", except: ["fe80::/10", "fd00:ec2::/32"] }
