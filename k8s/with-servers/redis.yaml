apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: belfry-redis
spec:
  serviceName: belfry-redis
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-redis }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-redis }
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app.kubernetes.io/name: belfry-redis }
      containers:
        - name: redis
          image: redis:8.2.2
          command: [sh, /scripts/redis.sh]
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: SELF, value: $(POD).belfry-redis }
            - { name: STABLE_SELF, value: $(POD)-stable }
            - { name: STABLE_FIRST, value: belfry-redis-0-stable }
            - {
                name: PEERS,
                value: belfry-redis-0.belfry-redis belfry-redis-1.belfry-redis belfry-redis-2.belfry-redis,
              }
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: belfry-redis, key: password }
            # Half of the limit below: rewriting the append-only file can take as much again.
            - { name: MAXMEMORY, value: 4gb }
          readinessProbe:
            exec: { command: [sh, /scripts/ready.sh] }
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: { cpu: 500m, memory: 4Gi }
            limits: { memory: 8Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scripts, mountPath: /scripts }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
        - name: sentinel
          image: redis:8.2.2
          command: [sh, /scripts/sentinel.sh]
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: SELF, value: $(POD).belfry-redis }
            - { name: STABLE_SELF, value: $(POD)-stable }
            - { name: STABLE_FIRST, value: belfry-redis-0-stable }
            - {
                name: PEERS,
                value: belfry-redis-0.belfry-redis belfry-redis-1.belfry-redis belfry-redis-2.belfry-redis,
              }
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: belfry-redis, key: password }
          readinessProbe:
            tcpSocket: { port: 26379 }
          resources:
            requests: { cpu: 50m, memory: 32Mi }
            limits: { memory: 128Mi }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scripts, mountPath: /scripts }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
      volumes:
        - name: scripts
          configMap: { name: belfry-redis }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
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
---
# Each pod is announced under the address of its own Service, which does not change.
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis-0-stable
spec:
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: belfry-redis-0 }
  ports: [{ name: redis, port: 6379 }, { name: sentinel, port: 26379 }]
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis-1-stable
spec:
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: belfry-redis-1 }
  ports: [{ name: redis, port: 6379 }, { name: sentinel, port: 26379 }]
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis-2-stable
spec:
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: belfry-redis-2 }
  ports: [{ name: redis, port: 6379 }, { name: sentinel, port: 26379 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belfry-redis
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-redis }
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
              - { key: app.kubernetes.io/name, operator: In, values: [belfry-api, belfry-poller, belfry-worker] }
      ports: [{ port: 6379 }, { port: 26379 }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: belfry-redis }
      ports: [{ port: 6379 }, { port: 26379 }]
