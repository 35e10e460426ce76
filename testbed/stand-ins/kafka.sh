#!/bin/bash
# As Apache's image does: KAFKA_LOG_DIRS becomes log.dirs, and so on.
set -eu
: "${KAFKA_LOG_DIRS:=/var/lib/kafka/data}"
export KAFKA_LOG_DIRS
for name in $(compgen -e KAFKA_ | grep -v _OPTS); do
  echo "$(echo "${name#KAFKA_}" | tr 'A-Z_' 'a-z.')=${!name}"
done >/tmp/server.properties
printf '%s\n' appender.out.{type=Console,name=out,layout.type=PatternLayout,'layout.pattern=%d %p %m%n'} \
  rootLogger.{level=warn,appenderRef.out.ref=out} logger.server.{name=kafka.server.KafkaRaftServer,level=info} >/tmp/log4j2.properties
# Three of these share the machine's cores with all else, so they compile little.
java=(/opt/kafka/bin/java ${KAFKA_HEAP_OPTS:-} -XX:+UseSerialGC -XX:TieredStopAtLevel=1
  -Dlog4j2.configurationFile=/tmp/log4j2.properties -cp '/opt/kafka/libs/*')
[ -e "$KAFKA_LOG_DIRS/meta.properties" ] ||
  "${java[@]}" kafka.tools.StorageTool format -t "${CLUSTER_ID:-YmVsZnJ5LXN0YW5kLWluIQ}" -c /tmp/server.properties
exec "${java[@]}" kafka.Kafka /tmp/server.properties
