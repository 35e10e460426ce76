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
