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
