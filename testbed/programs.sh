# Installs the bed's programs, the first time.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

CONDA=(kubernetes-{server,node,client}=1.34 kubernetes-helm cni-plugins coredns etcd docker-compose)
# These are only unpacked, so that no service starts.
UNPACKED=(docker.io containerd runc tini docker-registry)
# By the command that each brings.
declare -A INSTALLED=([ip]=iproute2 [iptables]=iptables [conntrack]=conntrack [debootstrap]=debootstrap [openssl]=openssl [pgrep]=procps)

missing=()
for command in "${!INSTALLED[@]}"; do command -v "$command" >/dev/null || missing+=("${INSTALLED[$command]}"); done
wanted="${CONDA[*]} ${UNPACKED[*]}"
[ ${#missing[@]} = 0 ] && [ "$(cat "$cache/installed" 2>/dev/null)" = "$wanted" ] && exit

say "installing Kubernetes and a Docker engine in $cache. This happens once."
exec >"$state/logs/programs.log" 2>&1
rm -rf "$cache"/{conda,debian,installed}
mkdir -p "$cache/debian" "$state/packages"
micromamba create -y -q -p "$cache/conda" -c conda-forge --override-channels "${CONDA[@]}"
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
cd "$state/packages"
apt-get download "${UNPACKED[@]}"
for package in *.deb; do dpkg -x "$package" "$cache/debian"; done
echo "$wanted" >"$cache/installed"
