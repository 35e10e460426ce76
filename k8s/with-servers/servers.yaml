# Made by scripts/k8s-render from k8s/chart. Change it there, or with a patch.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-redis
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-redis }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app.kubernetes.io/name, operator: In, values: [belfry-api, belfry-poller, belfry-worker, belfry-upgrade, belfry-backup] }
      ports: [{ port: 6379 }, { port: 26379 }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: belfry-redis }
      ports: [{ port: 6379 }, { port: 26379 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belfry-redis
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-redis }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: belfry-redis
data:
  backup.sh: |
    # Takes a snapshot, and removes all but the newest KEEP. The largest stays too, in case the store has been emptied by mistake.
    . "$(dirname "$0")/common.sh"

    with() {
      for peer in $PEERS; do
        if timeout 2 redis-cli -h "$peer" -p "$REDIS_PORT" info replication | grep -q "^$1"; then echo "$peer" && return; fi
      done
      return 1
    }

    # A replica spares the primary its fork.
    source=$(with master_link_status:up || with role:master) || { echo "No Redis answers with the store's data." >&2 && exit 1; }
    file=belfry-$(date -u +%Y%m%d-%H%M%S).rdb
    snapshot "$source" "$DATA/$file"
    set -- "$DATA"/belfry-[0-9]*-[0-9]*.rdb
    ls -r "$@" | tail -n +$((KEEP + 1)) | grep -Fvx "$(ls -S "$@" | head -n 1)" | xargs -r rm --
    echo "Wrote $file. The backups are:" && ls "$DATA" | grep '\.rdb$'
  common.sh: |
    # Sourced by the other scripts. A pod sets SELF, PEERS, STABLE_SELF, STABLE_ALL and REDISCLI_AUTH, and leaves these at their defaults.
    set -eu
    : "${DATA:=/data}" "${BIND:=* -::*}" "${REDIS_PORT:=6379}" "${SENTINEL_PORT:=26379}"

    own() { timeout 2 redis-cli -h "$SELF" -p "$REDIS_PORT" "$@"; }
    sentinel() { timeout 2 redis-cli -p "$SENTINEL_PORT" -h "$@" 2>/dev/null; }
    is_primary() { own info replication | grep -q '^role:master'; }

    # A line for each sentinel that answers: its epoch, its primary, and how many replicas it knows. The newest is first.
    ask_sentinels() {
      for peer in $PEERS; do
        sentinel "$peer" sentinel master belfry |
          awk 'NR % 2 { name = $0; next } { is[name] = $0 } END { if (is["ip"]) print is["config-epoch"], is["ip"], is["num-slaves"] }'
      done | sort -rn
    }

    # Writes a snapshot of a server to a file, whole or not at all.
    snapshot() {
      partial=$(mktemp "$DATA/partial-XXXXXX")
      trap 'rm -f "$partial"' EXIT
      redis-cli -h "$1" -p "$REDIS_PORT" --rdb "$partial"
      sync "$partial"
      mv "$partial" "$2"
    }

    address_of() { getent ahosts "$1" | awk 'NR == 1 { print $1 } END { exit !NR }'; }

    # What this pod calls itself, given the primary. Sentinel stalls while it resolves a name, and a pod's own address changes,
    # so that is the address of the pod's Service. A set that already goes by names keeps them: it would count each node twice.
    announced() {
      case "$1" in
        *[g-z]*) echo "$SELF" ;;
        *) address_of "$STABLE_SELF" ;;
      esac
    }
  hand-over.sh: |
    # Runs before a planned stop. A primary gives its role to a replica, so that nobody waits for the sentinels to miss it.
    #
    # SENTINEL FAILOVER holds writes up for over a second. Redis's own FAILOVER holds them only until a replica has them all,
    # and swaps the roles. The sentinels are then told as they tell each other.
    . "$(dirname "$0")/common.sh"

    is_primary || exit 0
    replicas=$(own info replication | sed -n 's/^slave[0-9]*:ip=\([^,]*\),.*state=online.*/\1/p')

    # For each sentinel that answers: its host, address and id.
    sentinels=$(for peer in $PEERS; do
      id=$(sentinel "$peer" sentinel myid) && address=$(sentinel "$peer" sentinel config get announce-ip | tail -n 1) &&
        echo "$peer $address $id" || true
    done)
    epoch=$(($(ask_sentinels | awk 'NR == 1 { print $1 }') + 1))
    # With fewer, they could not be told. They would then undo the swap.
    [ -n "$replicas" ] && [ "$(echo "$sentinels" | wc -l)" -ge 2 ] || exit 0
    # The last pod, since a rollout begins there.
    heir=$({ echo "$replicas" && echo "$sentinels" | cut -d ' ' -f 2; } | grep -Fx "$replicas" | tail -n 1)

    # Writes wait from here until the sentinels have been told, so this starts few programs.
    own failover to "$heir" "$REDIS_PORT" timeout 3000
    for tries in $(seq 1000); do
      [ "$tries" != 1000 ] || exit 1
      # By itself a replica reports only once a second. This command has no reply.
      printf 'replconf getack *\r\n' | timeout 2 redis-cli -h "$heir" -p "$REDIS_PORT" --pipe >/dev/null || true
      case "$(own info replication)" in
        *role:master*no-failover*) exit 0 ;;
        *no-failover*) break ;;
      esac
    done

    # A sentinel passes over its own messages, so each hears this in the name of the one before it.
    set -- $(echo "$sentinels" | tail -n 1)
    echo "$sentinels" | while read -r peer address id; do
      sentinel "$peer" publish __sentinel__:hello "$2,$SENTINEL_PORT,$3,$epoch,belfry,$heir,$REDIS_PORT,$epoch" &
      set -- "$peer" "$address" "$id"
    done
    for replica in $replicas; do
      [ "$replica" = "$heir" ] || timeout 2 redis-cli -h "$replica" -p "$REDIS_PORT" replicaof "$heir" "$REDIS_PORT" || true
    done

    # A write needs a replica, and this is the only one until the other has caught up.
    for _ in $(seq 100); do
      [ "$(timeout 2 redis-cli -h "$heir" -p "$REDIS_PORT" info replication | grep -c state=online)" -lt "$(echo "$replicas" | wc -l)" ] || break
      sleep 0.1
    done
  outlast.sh: |
    # Keeps a pod's sentinel until its Redis has handed over, so that clients who ask it hear of the new primary.
    . "$(dirname "$0")/common.sh"
    for _ in $(seq 20); do
      is_primary || break
      sleep 0.5
    done
    sleep 1
  ready.sh: |
    # Ready is the primary, or a replica that has caught up. A rolling restart waits for that before it takes the next pod.
    . "$(dirname "$0")/common.sh"
    info=$(own info replication persistence)
    echo "$info" | grep -q '^loading:0'
    echo "$info" | grep -Eq '^(role:master|master_link_status:up)'
    [ -e "$DATA/has-data" ] || { own config set replica-priority 100 && touch "$DATA/has-data"; }
  redis.sh: |
    # Starts Redis in the role that the sentinels give it.
    . "$(dirname "$0")/common.sh"

    answers() { timeout 2 redis-cli -h "$1" -p "$REDIS_PORT" ping >/dev/null 2>&1; }

    # A primary that has restarted may have lost its last writes, or its whole volume, and its replicas would copy that.
    # So it stays away while the sentinels choose one of the replicas that are running. If none is, as when every pod has
    # restarted, it resumes: a replica that has restarted cannot say how far behind it is, so it waits for the primary.
    may_start() {
      [ $# -ge 6 ] || return 1
      primary=$2
      self=$(announced "$primary") || return 1
      if [ "$primary" != "$self" ]; then
        answers "$primary" || [ $tries -gt 90 ]
        return
      fi
      [ "$3" = 0 ] && return
      [ -d "$DATA/appendonlydir" ] || return 1
      [ $tries -gt 30 ] && return
      for peer in $PEERS; do
        if answers "$peer"; then return 1; fi
      done
    }

    tries=0
    until may_start $(ask_sentinels); do
      tries=$((tries + 1))
      if [ $tries -gt 180 ]; then
        echo "Two sentinels must answer, and name a primary that has its data. They say: $(ask_sentinels)" >&2
        exit 1
      fi
      sleep 1
    done

    umask 077
    # A new installation that is to start from a backup. Redis ignores a snapshot beside its append-only file, so it takes that name.
    if [ -n "${RESTORE_FROM:-}" ] && [ "$primary" = "$self" ] && [ ! -e "$DATA/appendonlydir" ] && [ ! -e "$DATA/appendonly.aof" ]; then
      for _ in $(seq 600); do
        [ "$(timeout 2 redis-cli -h "$RESTORE_FROM" -p "$REDIS_PORT" ping 2>&1)" != PONG ] || break
        sleep 1
      done
      snapshot "$RESTORE_FROM" "$DATA/appendonly.aof"
      redis-cli -h "$RESTORE_FROM" -p "$REDIS_PORT" shutdown nosave || true
    fi

    cat >"$DATA/redis.conf" <<END
    bind $BIND
    port $REDIS_PORT
    dir $DATA
    requirepass $REDISCLI_AUTH
    masterauth $REDISCLI_AUTH
    replica-announce-ip $self
    # Belfry waits for a replica to have each write, so it need not wait for the disk too.
    appendonly yes
    appendfsync everysec
    save ""
    maxmemory $MAXMEMORY
    maxmemory-policy noeviction
    repl-backlog-size 64mb
    repl-diskless-sync-delay 1
    client-output-buffer-limit replica 1gb 512mb 120
    END
    if [ "$primary" != "$self" ]; then echo "replicaof $primary $REDIS_PORT" >>"$DATA/redis.conf"; fi
    # The sentinels would promote a replica that has not had its first copy yet. ready.sh lifts this.
    [ -e "$DATA/has-data" ] || echo "replica-priority 0" >>"$DATA/redis.conf"
    exec redis-server "$DATA/redis.conf"
  restore.sh: |
    # Serves a backup until the first Redis of a new installation has fetched it: see redis.sh. A damaged file fails here.
    . "$(dirname "$0")/common.sh"

    # Redis would start empty.
    [ -s "$DATA/$FILE" ] || { echo "There is no backup $FILE. The claim has:" $(ls "$DATA") >&2 && exit 1; }
    exec redis-server - <<END
    bind $BIND
    port $REDIS_PORT
    dir $DATA
    dbfilename "$FILE"
    save ""
    requirepass $REDISCLI_AUTH
    repl-diskless-sync-delay 0
    END
  sentinel.sh: |
    # Starts a sentinel. It keeps what it learns in its file, so that the primary is remembered when every pod restarts.
    . "$(dirname "$0")/common.sh"

    umask 077
    addresses=$(for name in $STABLE_ALL; do address_of "$name" || exit 1; done)

    # Services that were made anew, as by a new installation on these volumes, have other addresses than the file names.
    if [ -s "$DATA/sentinel.conf" ] && [ -s "$DATA/addresses" ]; then
      echo "$addresses" | paste "$DATA/addresses" - | awk '
        NR == FNR { now[$1] = now["\"" $1 "\""] = $2; next }
        { for (at = 1; at <= NF; at++) if ($at in now) $at = now[$at]; print }' - "$DATA/sentinel.conf" >"$DATA/sentinel.new"
      sync "$DATA/sentinel.new"
      mv "$DATA/sentinel.new" "$DATA/sentinel.conf"
    fi
    echo "$addresses" >"$DATA/addresses"

    if [ ! -s "$DATA/sentinel.conf" ]; then
      set -- $(ask_sentinels)
      primary=${2:-$(echo "$addresses" | head -n 1)}
      self=$(announced "$primary")
      by_name=no
      case "$self" in *[g-z]*) by_name=yes ;; esac
      cat >"$DATA/sentinel.conf" <<END
    bind $BIND
    port $SENTINEL_PORT
    dir $DATA
    requirepass $REDISCLI_AUTH
    sentinel resolve-hostnames $by_name
    sentinel announce-hostnames $by_name
    sentinel announce-ip $self
    sentinel monitor belfry $primary $REDIS_PORT 2
    sentinel auth-pass belfry $REDISCLI_AUTH
    END
    fi
    sed -i -E '/^sentinel (down-after-milliseconds|failover-timeout) /d' "$DATA/sentinel.conf"
    cat >>"$DATA/sentinel.conf" <<END
    sentinel down-after-milliseconds belfry $DOWN_AFTER_MS
    sentinel failover-timeout belfry 10000
    END
    sh "$(dirname "$0")/settle.sh" &
    exec redis-server "$DATA/sentinel.conf" --sentinel
  settle.sh: |
    # Runs beside a sentinel that has just started.
    . "$(dirname "$0")/common.sh"

    # The silence counts from the first ping that has no answer, and by default a second passes between them. No file can set that.
    for _ in $(seq 30); do
      sleep 1
      [ "$(sentinel "$SELF" sentinel debug ping-period 250)" != OK ] || break
    done

    # While this pod was gone, its Service refused connections. One that got through at its second try keeps that error in
    # its socket, on which a sentinel then spins for good. So the sentinels are made to connect anew.
    for seconds in 4 30; do
      sleep $seconds
      for port in "$REDIS_PORT" "$SENTINEL_PORT"; do
        timeout 2 redis-cli -h "$SELF" -p "$port" client list | sed -n 's/^id=\([0-9]*\) .* name=sentinel-.*/client kill id \1/p' |
          timeout 2 redis-cli -h "$SELF" -p "$port" >/dev/null || true
      done
    done
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis
spec:
  clusterIP: None
  # The members must find each other to become ready.
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: belfry-redis }
  ports:
    - { name: redis, port: 6379 }
    - { name: sentinel, port: 26379 }
---
# Each pod is announced under the address of its own Service, which does not change.
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis-0-stable
spec:
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: belfry-redis-0 }
  ports: [{ name: redis, port: 6379 }, { name: sentinel, port: 26379 }]
---
# Each pod is announced under the address of its own Service, which does not change.
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis-1-stable
spec:
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: belfry-redis-1 }
  ports: [{ name: redis, port: 6379 }, { name: sentinel, port: 26379 }]
---
# Each pod is announced under the address of its own Service, which does not change.
apiVersion: v1
kind: Service
metadata:
  name: belfry-redis-2-stable
spec:
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: belfry-redis-2 }
  ports: [{ name: redis, port: 6379 }, { name: sentinel, port: 26379 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: belfry-redis
spec:
  serviceName: belfry-redis
  replicas: 3
  # None is ready until a majority is up.
  podManagementPolicy: Parallel
  minReadySeconds: 20
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-redis }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-redis, app.kubernetes.io/part-of: belfry }
      annotations: { belfry/scripts: "8a607428ac6f2f1e" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app.kubernetes.io/name: belfry-redis }
      containers:
        - name: redis
          image: redis:8.2.2
          command: [sh, /scripts/redis.sh]
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: SELF, value: $(POD).belfry-redis }
            - { name: STABLE_SELF, value: $(POD)-stable }
            - { name: STABLE_ALL, value: belfry-redis-0-stable belfry-redis-1-stable belfry-redis-2-stable }
            - {
                name: PEERS,
                value: belfry-redis-0.belfry-redis belfry-redis-1.belfry-redis belfry-redis-2.belfry-redis,
              }
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: belfry-redis, key: password }
            - { name: MAXMEMORY, value: 4gb }
          envFrom:
            - configMapRef: { name: belfry-restore, optional: true }
          lifecycle:
            preStop:
              exec: { command: [sh, /scripts/hand-over.sh] }
          readinessProbe:
            exec: { command: [sh, /scripts/ready.sh] }
            periodSeconds: 5
            timeoutSeconds: 3
          resources: {"limits":{"memory":"8Gi"},"requests":{"cpu":"500m","memory":"4Gi"}}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scripts, mountPath: /scripts }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
        - name: sentinel
          image: redis:8.2.2
          command: [sh, /scripts/sentinel.sh]
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: SELF, value: $(POD).belfry-redis }
            - { name: STABLE_SELF, value: $(POD)-stable }
            - { name: STABLE_ALL, value: belfry-redis-0-stable belfry-redis-1-stable belfry-redis-2-stable }
            - {
                name: PEERS,
                value: belfry-redis-0.belfry-redis belfry-redis-1.belfry-redis belfry-redis-2.belfry-redis,
              }
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: belfry-redis, key: password }
            - { name: DOWN_AFTER_MS, value: "1200" }
          lifecycle:
            preStop:
              exec: { command: [sh, /scripts/outlast.sh] }
          readinessProbe:
            tcpSocket: { port: 26379 }
          resources:
            requests: { cpu: 50m, memory: 32Mi }
            limits: { memory: 128Mi }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scripts, mountPath: /scripts }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
      volumes:
        - name: scripts
          configMap: { name: belfry-redis }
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
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belfry-kafka
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-kafka }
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
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: belfry-kafka
spec:
  serviceName: belfry-kafka
  replicas: 3
  # None is ready until a majority is up.
  podManagementPolicy: Parallel
  minReadySeconds: 20
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-kafka }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-kafka, app.kubernetes.io/part-of: belfry }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app.kubernetes.io/name: belfry-kafka }
      containers:
        - name: kafka
          image: apache/kafka:4.1.1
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
          resources: {"limits":{"memory":"1536Mi"},"requests":{"cpu":"250m","memory":"1Gi"}}
          volumeMounts:
            - { name: data, mountPath: /var/lib/kafka/data }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-etcd
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-etcd }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app.kubernetes.io/name, operator: In, values: [belfry-poller] }
      ports: [{ port: 2379 }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: belfry-etcd }
      ports: [{ port: 2380 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: belfry-etcd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-etcd }
---
apiVersion: v1
kind: Service
metadata:
  name: belfry-etcd
spec:
  clusterIP: None
  # The members must find each other to become ready.
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: belfry-etcd }
  ports:
    - { name: client, port: 2379 }
    - { name: peer, port: 2380 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: belfry-etcd
spec:
  serviceName: belfry-etcd
  replicas: 3
  # None is ready until a majority is up.
  podManagementPolicy: Parallel
  minReadySeconds: 20
  selector:
    matchLabels: { app.kubernetes.io/name: belfry-etcd }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 2Gi }
  template:
    metadata:
      labels: { app.kubernetes.io/name: belfry-etcd, app.kubernetes.io/part-of: belfry }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app.kubernetes.io/name: belfry-etcd }
      containers:
        - name: etcd
          image: quay.io/coreos/etcd:v3.5.21
          command:
            - etcd
            - --name=$(POD)
            - --data-dir=/data/etcd
            - --listen-client-urls=http://0.0.0.0:2379
            - --listen-peer-urls=http://0.0.0.0:2380
            - --advertise-client-urls=http://$(POD).belfry-etcd:2379
            - --initial-advertise-peer-urls=http://$(POD).belfry-etcd:2380
            - --initial-cluster=belfry-etcd-0=http://belfry-etcd-0.belfry-etcd:2380,belfry-etcd-1=http://belfry-etcd-1.belfry-etcd:2380,belfry-etcd-2=http://belfry-etcd-2.belfry-etcd:2380
            - --auto-compaction-retention=1
          env:
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
          readinessProbe:
            httpGet: { path: /health, port: 2379 }
            timeoutSeconds: 3
          resources: {"limits":{"memory":"512Mi"},"requests":{"cpu":"100m","memory":"128Mi"}}
          volumeMounts:
            - { name: data, mountPath: /data }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
