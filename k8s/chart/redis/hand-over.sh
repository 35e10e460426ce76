# Runs before a planned stop. A primary gives its role to a replica, so that nobody waits for the sentinels to miss it.
#
# SENTINEL FAILOVER takes over a second, and the old primary takes writes meanwhile, which are then lost. Redis's own FAILOVER
# holds writes until a replica has them all, and swaps the roles. The sentinels are then told as they tell each other.
. "$(dirname "$0")/common.sh"

is_primary && [ "$(own info replication | grep -c state=online)" -gt 0 ] || exit 0

# For each sentinel that answers: its host, address and id.
sentinels=$(for peer in $PEERS; do
  id=$(sentinel "$peer" sentinel myid) && address=$(sentinel "$peer" sentinel config get announce-ip | tail -n 1) &&
    echo "$peer $address $id" || true
done)
epoch=$(($(ask_sentinels | awk 'NR == 1 { print $1 }') + 1))
# With fewer, they could not be told. They would then undo the swap.
[ "$(echo "$sentinels" | wc -l)" -ge 2 ] || exit 0
replicas=$(own info replication | sed -n 's/^slave[0-9]*:ip=\([^,]*\),.*/\1/p')

own failover timeout 3000
for _ in $(seq 1000); do
  own info replication | grep -q master_failover_state:no-failover && break
  sleep 0.01
done
if is_primary; then exit 0; fi
primary=$(own info replication | tr -d '\r' | sed -n 's/^master_host://p')

# A sentinel passes over its own messages, so each hears this in the name of the one before it.
set -- $(echo "$sentinels" | tail -n 1)
echo "$sentinels" | while read -r peer address id; do
  sentinel "$peer" publish __sentinel__:hello "$2,$SENTINEL_PORT,$3,$epoch,belfry,$primary,$REDIS_PORT,$epoch" &
  set -- "$peer" "$address" "$id"
done
for replica in $replicas; do
  [ "$replica" = "$primary" ] || timeout 2 redis-cli -h "$replica" -p "$REDIS_PORT" replicaof "$primary" "$REDIS_PORT" || true
done

# A write needs a replica, and this is the only one until the other has caught up.
for _ in $(seq 100); do
  [ "$(timeout 2 redis-cli -h "$primary" -p "$REDIS_PORT" info replication | grep -c state=online)" -lt "$(echo "$replicas" | wc -l)" ] || break
  sleep 0.1
done
