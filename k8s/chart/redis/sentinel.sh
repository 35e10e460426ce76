# Starts a sentinel. It keeps what it learns in its file, so that the primary is remembered when every pod restarts.
. "$(dirname "$0")/common.sh"

if [ ! -s "$DATA/sentinel.conf" ]; then
  set -- $(ask_sentinels)
  primary=${2:-$(address_of "$STABLE_FIRST")}
  self=$(announced "$primary")
  by_name=no
  case "$self" in *[g-z]*) by_name=yes ;; esac
  umask 077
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
