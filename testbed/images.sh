# Gets the images that Belfry's files name, and builds its own. Only this step reaches the network.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
export DOCKER_HOST=unix://$state/docker.sock DOCKER_CONFIG=$state/docker-config DOCKER_BUILDKIT=0

if [ "${1:-}" != --confined ]; then
  mkdir -p "$DOCKER_CONFIG/cli-plugins"
  ln -s "$cache/conda/bin/docker-compose" "$DOCKER_CONFIG/cli-plugins/"
  echo "{\"deprecated-key-path\": \"$state/key.json\", \"insecure-registries\": [\"$registry\"]}" >"$state/docker.json"
  descend belfry-testbed
  exec unshare --mount --pid --cgroup --fork --mount-proc --kill-child tini -- bash "$0" --confined "$@"
fi

confine
daemon build-engine "${engine[@]}" --bridge none --iptables=false --ip-forward=false
trap "kill $! && wait" EXIT
await "the engine" 60 docker info

has() { docker image inspect "$1" >/dev/null 2>&1; }
conda() { micromamba create -y -q -p "$1" -c conda-forge --override-channels "${@:2}"; }

# Each fills a folder with what its Dockerfile in stand-ins copies.
gather_node() {
  conda "$1/node" nodejs=24
  cp /etc/ssl/certs/ca-certificates.crt "$1/node/authorities.pem"
  echo "registry=$(npm config get registry)" >"$1/node/npmrc"
}
gather_redis() { conda "$1/redis" redis-server; }
gather_etcd() { cp "$cache"/conda/bin/etcd{,ctl} "$1"; }
gather_pause() { :; }
gather_kafka() {
  local found
  found=$(cd "$root" && TSX_TSCONFIG_PATH=tsconfig.base.json node --import tsx testbed/kafka-files.ts)
  "$(dirname "$(realpath "$(head -n 1 <<<"$found")")")/jlink" --strip-debug --output "$1/kafka" \
    --add-modules java.se,jdk.management,jdk.unsupported,jdk.crypto.ec
  cp -r "$(tail -n 1 <<<"$found")" "$1/kafka/libs"
}

stand_in() {
  local name=${1##*/} folder
  name=${name%:*}
  if ! has belfry-stand-in; then
    debootstrap --variant=minbase bookworm "$state/root"
    tar -C "$state/root" --exclude '*.deb' -c . | docker import - belfry-stand-in
  fi
  folder=$(mktemp -d -p "$state")
  "gather_$name" "$folder"
  cp "$root/testbed/stand-ins/kafka.sh" "$folder"
  chmod -R a+rX "$folder"
  docker build --network none --tag "$1" --file "$root/testbed/stand-ins/$name.Dockerfile" "$folder"
}

(source "$root/scripts/setup.sh")
# Benchmarks run on this Node.js, which they could not install from within the bed.
(cd "$root" && TSX_TSCONFIG_PATH=tsconfig.base.json node --import tsx bench/support/node.ts >/dev/null)
for image in $(images_in Dockerfile) $(server_images); do
  has "$image" && continue
  [ "${TESTBED_STAND_INS:-}" != true ] && docker pull "$image" >>"$state/logs/images.log" 2>&1 && continue
  say "making a stand-in for $image. This happens once."
  stand_in "$image" >>"$state/logs/images.log" 2>&1
done
say "building $(belfry_image)."
docker build --network host --tag "$(belfry_image)" "$root" >>"$state/logs/images.log" 2>&1
# Compose shares no step with that build, and within the bed it could download nothing.
if [ "${2:-}" = --empty ]; then
  echo 'services: { api: { build: { context: ., network: host } } }' >"$state/downloads.yaml"
  docker compose -p downloads -f "$root/docker-compose.yml" -f "$state/downloads.yaml" build api >>"$state/logs/images.log" 2>&1
fi
