# Within a bed that has started: fills its registry, gives it volumes and, unless told --empty, deploys Belfry.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
exec >>"$state/logs/furnish.log"

await "the engine" 60 docker info
# Nodes ask this registry for every image, by its path alone.
for image in $(server_images) $(belfry_image); do
  case $image in
    *.*/*) path=${image#*/} ;;
    */*) path=$image ;;
    *) path=library/$image ;;
  esac
  docker tag "$image" "$registry/$path"
  docker push "$registry/$path"
done

await "the nodes" 240 kubectl wait --for condition=Ready --timeout 10s "${nodes[@]/#/node/}"
{
  cat <<END
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: local, annotations: { storageclass.kubernetes.io/is-default-class: "true" } }
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
END
  for folder in "$state"/node-?/volumes/*; do
    node=$(basename "${folder%/volumes/*}")
    cat <<END
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: $node-${folder##*/} }
spec:
  storageClassName: local
  capacity: { storage: 100Gi }
  accessModes: [ReadWriteOnce]
  local: { path: $folder }
  nodeAffinity:
    required:
      nodeSelectorTerms: [{ matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [$node] }] }]
END
  done
} | kubectl create -f -

[ "${1:-}" != --empty ] || exit 0
say "deploying k8s/with-servers."
env -u BELFRY_REDIS_URL "$root/scripts/k8s-secrets"
kubectl apply -k "$root/k8s/with-servers"
await "the pods" 420 sh -c '[ "$(kubectl -n belfry wait --for condition=Ready --timeout 20s pod --all | wc -l)" = 15 ]'
say "it is up."
