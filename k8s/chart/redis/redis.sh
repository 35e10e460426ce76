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
