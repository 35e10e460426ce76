# One node, in its own namespaces: containerd, a kubelet and kube-proxy.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
number=$1
node=node-$number
own=$state/$node

hostname $node
mount -t sysfs sysfs /sys
confine
mkdir -p "$own"/{cni,log} "$own"/volumes/{1..24}
chmod 777 "$own"/volumes/*
mount --bind "$own/log" /var/log
# Images are kept in memory. On the one disk, the start or end of any container would hold up the writes of every node.
mount -t tmpfs tmpfs /var/lib
mount --make-rshared /
echo 1 >/proc/sys/net/ipv4/ip_forward

cat >"$own/cni/pods.conflist" <<END
{ "cniVersion": "0.4.0", "name": "pods", "plugins": [
  { "type": "ptp", "ipam": { "type": "host-local", "subnet": "10.78.$number.0/24", "routes": [{ "dst": "0.0.0.0/0" }] } }] }
END
cat >"$own/containerd.toml" <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$pause_image"
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = "$cache/conda/lib/cni", conf_dir = "$own/cni" }
[plugins."io.containerd.grpc.v1.cri".registry.mirrors."*"]
endpoint = ["http://$host_address"]
END
cat >"$own/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
clusterDNS: [$host_address]
clusterDomain: cluster.local
resolvConf: ""
cgroupsPerQOS: false
enforceNodeAllocatable: []
oomScoreAdj: 0
failSwapOn: false
volumePluginDir: /var/lib/plugins
# The disk is the machine's, and not the node's to free.
evictionHard: { memory.available: 100Mi }
imageGCHighThresholdPercent: 100
END

descend system
daemon $node-containerd containerd --config "$own/containerd.toml"
await "the api server" 180 kubectl --kubeconfig "$state/kubeconfig" get --raw /readyz
await containerd 60 test -S /run/containerd/containerd.sock
daemon $node-kubelet kubelet --config "$own/kubelet.yaml" --kubeconfig "$state/kubeconfig" --node-ip 10.77.0.1$number
await "the node's registration" 120 kubectl --kubeconfig "$state/kubeconfig" get node $node
start_proxy $node $node
wait
