# Keeps a pod's sentinel until its Redis has handed over, so that clients who ask it hear of the new primary.
. "$(dirname "$0")/common.sh"
for _ in $(seq 20); do
  is_primary || break
  sleep 0.5
done
sleep 1
