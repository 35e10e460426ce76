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
