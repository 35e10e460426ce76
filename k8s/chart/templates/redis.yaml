{{- if .Values.redis.bundled }}
{{- $scripts := (.Files.Glob "redis/*").AsConfig }}
{{ include "belfry.statefulSet" (dict "name" "belfry-redis" "values" .Values.redis "scripts" $scripts) }}
      containers:
        - name: redis
          image: {{ .Values.redis.image }}
          command: [sh, /scripts/redis.sh]
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: SELF, value: $(POD).belfry-redis }
            - { name: STABLE_SELF, value: $(POD)-stable }
            - { name: STABLE_ALL, value: belfry-redis-0-stable belfry-redis-1-stable belfry-redis-2-stable }
            - {
                name: PEERS,
                value: belfry-redis-0.belfry-redis belfry-redis-1.belfry-redis belfry-redis-2.belfry-redis,
              }
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: belfry-redis, key: password }
            - { name: MAXMEMORY, value: {{ .Values.redis.maxMemory }} }
          envFrom:
            - configMapRef: { name: belfry-restore, optional: true }
          lifecycle:
            preStop:
              exec: { command: [sh, /scripts/hand-over.sh] }
          readinessProbe:
            exec: { command: [sh, /scripts/ready.sh] }
            periodSeconds: 5
            timeoutSeconds: 3
          resources: {{ toJson .Values.redis.resources }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scripts, mountPath: /scripts }
          securityContext:
            {{- include "belfry.confined" . | nindent 12 }}
        - name: sentinel
          image: {{ .Values.redis.image }}
          command: [sh, /scripts/sentinel.sh]
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: SELF, value: $(POD).belfry-redis }
            - { name: STABLE_SELF, value: $(POD)-stable }
            - { name: STABLE_ALL, value: belfry-redis-0-stable belfry-redis-1-stable belfry-redis-2-stable }
            - {
                name: PEERS,
                value: belfry-redis-0.belfry-redis belfry-redis-1.belfry-redis belfry-redis-2.belfry-redis,
              }
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: belfry-redis, key: password }
            - { name: DOWN_AFTER_MS, value: {{ .Values.redis.downAfterMs | quote }} }
          lifecycle:
            preStop:
              exec: { command: [sh, /scripts/outlast.sh] }
          readinessProbe:
            tcpSocket: { port: 26379 }
          resources:
            requests: { cpu: 50m, memory: 32Mi }
            limits: { memory: 128Mi }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scripts, mountPath: /scripts }
          securityContext:
            {{- include "belfry.confined" . | nindent 12 }}
      volumes:
        - name: scripts
          configMap: { name: belfry-redis }
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis
spec:
  clusterIP: None
  # The members must find each other to become ready.
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: belfry-redis }
  ports:
    - { name: redis, port: 6379 }
    - { name: sentinel, port: 26379 }
{{- range until 3 }}
---
# Each pod is announced under the address of its own Service, which does not change.
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis-{{ . }}-stable
spec:
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: belfry-redis-{{ . }} }
  ports: [{ name: redis, port: 6379 }, { name: sentinel, port: 26379 }]
{{- end }}
---
{{ include "belfry.budget" "belfry-redis" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-redis
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-redis }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app.kubernetes.io/name, operator: In, values: [belfry-api, belfry-poller, belfry-worker, belfry-upgrade, belfry-backup] }
      ports: [{ port: 6379 }, { port: 26379 }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: belfry-redis }
      ports: [{ port: 6379 }, { port: 26379 }]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: belfry-redis
data:
  {{- $scripts | nindent 2 }}
{{- end }}
