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
