# Sourced by every script of the test bed.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Programs and images, which outlast the bed.
cache=${BELFRY_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/belfry}/testbed
# All else. The path is short, as those of sockets must be.
state=/var/tmp/belfry-testbed
programs=$cache/conda/bin:$cache/debian/usr/bin:$cache/debian/usr/sbin
export PATH=$programs:$PATH:/usr/sbin:/sbin

nodes=(node-1 node-2 node-3)
host_address=10.77.0.1
pod_range=10.78.0.0/16
service_range=10.79.0.0/24
registry=registry.example.com
pause_image=registry.k8s.io/pause:3.10

say() { echo "testbed: $*" >&2; }
fail() {
  say "$@"
  exit 1
}

# await WHAT SECONDS COMMAND...
await() {
  local until=$((SECONDS + $2))
  until "${@:3}" >/dev/null 2>&1; do
    ((SECONDS < until)) || fail "gave up waiting for $1 after $2 s."
    sleep 0.3
  done
}

# daemon NAME COMMAND...
daemon() { "${@:2}" >>"$state/logs/$1.log" 2>&1 & }

# The images that files name.
images_in() { (cd "$root" && sed -nE 's/^(FROM| *image:) ([^ ]+:[^ ]+).*/\2/p' "$@" | sort -u); }
server_images() { images_in k8s/with-servers/servers.yaml && echo $pause_image; }
belfry_image() { awk '/newName:/ { name = $2 } /newTag:/ { print name ":" $2 }' "$root/k8s/base/kustomization.yaml"; }

# The folders of this process's cgroups, one for each controller.
own_cgroups() {
  while IFS=: read -r _ controllers path; do
    [ -z "$controllers" ] || echo "/sys/fs/cgroup/${controllers#name=}${path%/}"
  done </proc/self/cgroup
}

# descend NAME [CONTROLLER] moves this shell into a new cgroup below its own, for every controller but that one.
descend() {
  for group in $(own_cgroups); do
    [ "$group" != "/sys/fs/cgroup/${2:-}" ] || continue
    mkdir -p "$group/$1"
    for file in cpuset.cpus cpuset.mems; do
      [ ! -e "$group/$file" ] || cat "$group/$file" >"$group/$1/$file"
    done
    echo $BASHPID >"$group/$1/cgroup.procs"
  done
}

# Puts a text in place of a file, within this mount namespace.
cover() {
  local copy
  copy=$(mktemp -p /run)
  echo "$2" >"$copy" && chmod 644 "$copy" && mount --bind "$copy" "$1"
}

# In a new cgroup and mount namespace, hides the machine's /run, its other cgroups and its kernel-wide settings.
confine() {
  local resolver=$(realpath -m /etc/resolv.conf) text=$(cat /etc/resolv.conf)
  mount -t tmpfs tmpfs /run
  [[ $resolver != /run/* ]] || { mkdir -p "${resolver%/*}" && echo "$text" >"$resolver"; }
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    [ -n "$controllers" ] || continue
    mkdir "/sys/fs/cgroup/${controllers#name=}"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "/sys/fs/cgroup/${controllers#name=}"
  done </proc/self/cgroup
  # The kubelet and the engine would set these.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    [ ! -e "/proc/sys/${setting%=*}" ] || cover "/proc/sys/${setting%=*}" "${setting#*=}"
  done
}

# It is told to leave the kernel-wide table of connections as it is.
start_proxy() {
  daemon "$1-proxy" kube-proxy --kubeconfig "$state/kubeconfig" --hostname-override "$2" --cluster-cidr $pod_range \
    --conntrack-max-per-core 0 --oom-score-adj 0
}

# Options of the engine, both where it builds and within the bed.
engine=(dockerd --data-root "$cache/docker" --exec-root "$state/docker" --pidfile "$state/docker.pid"
  --host "unix://$state/docker.sock" --config-file "$state/docker.json")
