# The bed's own host, in new namespaces. It routes between the nodes, and has the control plane, DNS, a registry and a Docker engine.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [ "${1:-}" != --confined ]; then
  descend belfry-testbed
  exec unshare --cgroup bash "$0" --confined
fi

hostname client
mount -t sysfs sysfs /sys
confine
cover /etc/resolv.conf "nameserver $host_address"$'\n'"search svc.cluster.local"$'\n'"options ndots:2"
cover /etc/hosts "127.0.0.1 localhost client"$'\n'"$host_address $registry"

ip link set lo up
ip address add $host_address/32 dev lo
echo 1 >/proc/sys/net/ipv4/ip_forward
# A Service needs a route before kube-proxy can lead it elsewhere. This one ends on a bridge with no ports.
ip link add services up type bridge
ip route add $service_range dev services src $host_address

# One certificate serves the api server and signs its tokens. Everything else shows the administrator's token.
openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=testbed -addext "subjectAltName=IP:$host_address" \
  -keyout "$state/server.key" -out "$state/server.crt"
token=$(openssl rand -hex 24)
echo "$token,admin,admin,system:masters" >"$state/tokens.csv"
(umask 077 && cat >"$state/kubeconfig") <<END
apiVersion: v1
kind: Config
current-context: testbed
clusters: [{ name: testbed, cluster: { server: "https://$host_address:6443", certificate-authority: $state/server.crt } }]
users: [{ name: admin, user: { token: "$token" } }]
contexts: [{ name: testbed, context: { cluster: testbed, user: admin } }]
END

# The pods of all nodes share the cores by their requests, ahead of Kubernetes itself. With a share for each node, a pod
# that uses only its node's spare time would take that from the other nodes.
mkdir /sys/fs/cgroup/cpu/k8s.io
echo 8192 >/sys/fs/cgroup/cpu/k8s.io/cpu.shares

for number in 1 2 3; do
  node=node-$number
  ip netns add $node
  ip link add $node up type veth peer name eth0 netns $node
  ip route add 10.77.0.1$number dev $node src $host_address
  ip route add 10.78.$number.0/24 via 10.77.0.1$number dev $node src $host_address
  ip -n $node -batch - <<END
link set lo up
link set eth0 up
address add 10.77.0.1$number peer $host_address dev eth0
route add default via $host_address
END
  (
    descend $node cpu
    exec nsenter --net=/run/netns/$node unshare --mount --pid --uts --ipc --cgroup --fork --mount-proc \
      tini -- bash "$root/testbed/node.sh" $number
  ) >"$state/logs/$node.log" 2>&1 &
done

descend host
daemon etcd etcd --data-dir "$state/etcd" --listen-client-urls http://127.0.0.1:12379 \
  --advertise-client-urls http://127.0.0.1:12379 --listen-peer-urls http://127.0.0.1:12380
daemon apiserver kube-apiserver --etcd-servers http://127.0.0.1:12379 --advertise-address $host_address \
  --tls-cert-file "$state/server.crt" --tls-private-key-file "$state/server.key" --token-auth-file "$state/tokens.csv" \
  --authorization-mode RBAC --service-cluster-ip-range $service_range --kubelet-preferred-address-types InternalIP \
  --service-account-issuer testbed --service-account-key-file "$state/server.crt" --service-account-signing-key-file "$state/server.key"

cat >"$state/registry.yaml" <<END
version: 0.1
storage: { filesystem: { rootdirectory: "$cache/registry" } }
http: { addr: "$host_address:80" }
END
daemon registry docker-registry serve "$state/registry.yaml"
daemon engine "${engine[@]}" --cgroup-parent /host
touch "$state/started"

await "the api server" 180 kubectl --kubeconfig "$state/kubeconfig" get --raw /readyz
for program in controller-manager scheduler; do
  daemon $program kube-$program --kubeconfig "$state/kubeconfig" --leader-elect=false --secure-port 0
done
cat >"$state/Corefile" <<END
. {
  bind $host_address
  kubernetes cluster.local in-addr.arpa {
    kubeconfig $state/kubeconfig testbed
  }
}
END
daemon dns coredns -conf "$state/Corefile"
# It needs a node's name, though this host is none.
start_proxy host node-1
wait
