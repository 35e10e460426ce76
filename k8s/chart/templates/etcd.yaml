{{- if and .Values.etcd.bundled (not .Values.standalone) }}
{{ include "belfry.statefulSet" (dict "name" "belfry-etcd" "values" .Values.etcd) }}
      containers:
        - name: etcd
          image: {{ .Values.etcd.image }}
          command:
            - etcd
            - --name=$(POD)
            - --data-dir=/data/etcd
            - --listen-client-urls=http://0.0.0.0:2379
            - --listen-peer-urls=http://0.0.0.0:2380
            - --advertise-client-urls=http://$(POD).belfry-etcd:2379
            - --initial-advertise-peer-urls=http://$(POD).belfry-etcd:2380
            - --initial-cluster=belfry-etcd-0=http://belfry-etcd-0.belfry-etcd:2380,belfry-etcd-1=http://belfry-etcd-1.belfry-etcd:2380,belfry-etcd-2=http://belfry-etcd-2.belfry-etcd:2380
            - --auto-compaction-retention=1
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
          readinessProbe:
            httpGet: { path: /health, port: 2379 }
            timeoutSeconds: 3
          resources: {{ toJson .Values.etcd.resources }}
          volumeMounts:
            - { name: data, mountPath: /data }
          securityContext:
            {{- include "belfry.confined" . | nindent 12 }}
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-etcd
spec:
  clusterIP: None
  # The members must find each other to become ready.
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: belfry-etcd }
  ports:
    - { name: client, port: 2379 }
    - { name: peer, port: 2380 }
---
{{ include "belfry.budget" "belfry-etcd" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-etcd
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-etcd }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app.kubernetes.io/name, operator: In, values: [belfry-poller] }
      ports: [{ port: 2379 }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: belfry-etcd }
      ports: [{ port: 2380 }]
{{- end }}
