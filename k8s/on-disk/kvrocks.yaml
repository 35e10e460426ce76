apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: belfry-kvrocks
spec:
  serviceName: belfry-kvrocks
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-kvrocks }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-kvrocks, app.kubernetes.io/part-of: belfry }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: kvrocks
          image: apache/kvrocks:2.14.0
          # The password goes through a file, so that no list of processes shows it.
          command:
            - sh
            - -ec
            - |
              umask 077
              { cat /config/kvrocks.conf; echo "requirepass $REDISCLI_AUTH"; } >/data/kvrocks.conf
              exec kvrocks --config /data/kvrocks.conf --dir /data --bind 0.0.0.0 --port 6379 --log-dir stdout
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: belfry-redis, key: password }
          # It listens only once it has opened its data.
          readinessProbe:
            tcpSocket: { port: 6379 }
            periodSeconds: 2
          # What it does not use itself caches its files.
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 4Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /config }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
      volumes:
        - name: config
          configMap: { name: belfry-kvrocks }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 100Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-kvrocks
spec:
  selector: { app.kubernetes.io/name: belfry-kvrocks }
  ports: [{ name: kvrocks, port: 6379 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-kvrocks
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-kvrocks }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app.kubernetes.io/name, operator: In, values: [belfry-api, belfry-poller, belfry-worker] }
      ports: [{ port: 6379 }]
