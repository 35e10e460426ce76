# The base, with three each of Redis, Kafka and etcd. It needs three nodes. See docs/guides/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: belfry
resources: [../base, servers.yaml]
configMapGenerator:
  - name: belfry
    behavior: merge
    literals:
      - BELFRY_KAFKA_BROKERS=belfry-kafka-0.belfry-kafka:9092,belfry-kafka-1.belfry-kafka:9092,belfry-kafka-2.belfry-kafka:9092
      - BELFRY_KAFKA_REPLICATION_FACTOR=3
      - BELFRY_ETCD_ENDPOINTS=http://belfry-etcd-0.belfry-etcd:2379,http://belfry-etcd-1.belfry-etcd:2379,http://belfry-etcd-2.belfry-etcd:2379
