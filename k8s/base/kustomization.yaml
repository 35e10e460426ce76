# Belfry's three services, for those who bring their own Redis, Kafka and etcd. See docs/guides/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: belfry
resources: [namespace.yaml, services.yaml]
images:
  - name: belfry
    newName: registry.example.com/belfry
    newTag: 0.3.0
configMapGenerator:
  - name: belfry
    literals:
      - BELFRY_KAFKA_BROKERS=kafka.example.com:9092
      - BELFRY_ETCD_ENDPOINTS=http://etcd.example.com:2379
