# Ready is the primary, or a replica that has caught up. A rolling restart waits for that before it takes the next pod.
. "$(dirname "$0")/common.sh"
info=$(own info replication persistence)
echo "$info" | grep -q '^loading:0'
echo "$info" | grep -Eq '^(role:master|master_link_status:up)'
[ -e "$DATA/has-data" ] || { own config set replica-priority 100 && touch "$DATA/has-data"; }
