{{- if and .Values.kafka.bundled (not .Values.standalone) }}
{{ include "belfry.statefulSet" (dict "name" "belfry-kafka" "values" .Values.kafka) }}
      containers:
        - name: kafka
          image: {{ .Values.kafka.image }}
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: KAFKA_NODE_ID
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" }
            - { name: CLUSTER_ID, value: "YmVsZnJ5LWs4cy1rYWZrYQ" }
            - { name: KAFKA_PROCESS_ROLES, value: "broker,controller" }
            - { name: KAFKA_LISTENERS, value: "PLAINTEXT://:9092,CONTROLLER://:9093" }
            - { name: KAFKA_ADVERTISED_LISTENERS, value: "PLAINTEXT://$(POD).belfry-kafka:9092" }
            - { name: KAFKA_LISTENER_SECURITY_PROTOCOL_MAP, value: "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT" }
            - { name: KAFKA_CONTROLLER_LISTENER_NAMES, value: "CONTROLLER" }
            - {
                name: KAFKA_CONTROLLER_QUORUM_VOTERS,
                value: "0@belfry-kafka-0.belfry-kafka:9093,1@belfry-kafka-1.belfry-kafka:9093,2@belfry-kafka-2.belfry-kafka:9093",
              }
            - { name: KAFKA_LOG_DIRS, value: "/var/lib/kafka/data/logs" }
            - { name: KAFKA_DEFAULT_REPLICATION_FACTOR, value: "3" }
            - { name: KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR, value: "3" }
            - { name: KAFKA_MIN_INSYNC_REPLICAS, value: "2" }
            - { name: KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS, value: "0" }
            - { name: KAFKA_HEAP_OPTS, value: "-Xmx512m" }
          readinessProbe:
            tcpSocket: { port: 9092 }
          resources: {{ toJson .Values.kafka.resources }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/kafka/data }
          securityContext:
            {{- include "belfry.confined" . | nindent 12 }}
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-kafka
spec:
  clusterIP: None
  # The members must find each other to become ready.
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: belfry-kafka }
  ports:
    - { name: broker, port: 9092 }
    - { name: controller, port: 9093 }
---
{{ include "belfry.budget" "belfry-kafka" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-kafka
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-kafka }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app.kubernetes.io/name, operator: In, values: [belfry-poller, belfry-worker] }
      ports: [{ port: 9092 }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: belfry-kafka }
      ports: [{ port: 9092 }, { port: 9093 }]
{{- end }}
