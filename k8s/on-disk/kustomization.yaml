# As with-servers, but the store is one Kvrocks on a volume, in place of Redis. See docs/guides/disk.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: belfry
resources: [../with-servers, kvrocks.yaml]
patches:
  - path: store-url.yaml
    target: { kind: Deployment }
  - patch: "{ $patch: delete, apiVersion: v1, kind: Any, metadata: { name: any } }"
    target: { name: belfry-redis.* }
configMapGenerator:
  - name: belfry-kvrocks
    files: [kvrocks.conf]
