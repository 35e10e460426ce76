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
