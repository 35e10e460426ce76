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
