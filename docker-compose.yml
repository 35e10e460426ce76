# Belfry for development: no key, and reachable only from this machine. See docs/guides/deployment.md.
name: belfry

x-belfry: &belfry
  build: .
  restart: unless-stopped
  environment: &servers
    BELFRY_REDIS_URL: redis://${BELFRY_STORE:-redis}:6379
    # No new store is made on disk while Redis has one, nor the other way round.
    BELFRY_FORMER_REDIS_URL: redis://redis:6379
    BELFRY_KAFKA_BROKERS: kafka:9092
    BELFRY_ETCD_ENDPOINTS: http://etcd:2379
  depends_on:
    redis: { condition: service_healthy }
    kvrocks: { condition: service_healthy, required: false }
    kafka: { condition: service_healthy }
    etcd: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 5s
    timeout: 5s
    start_period: 60s

services:
  api:
    <<: *belfry
    command: [api]
    environment:
      <<: *servers
      BELFRY_INSECURE_NO_AUTH: "true"
      BELFRY_ALLOWED_HOSTS: api
    ports: ["127.0.0.1:8080:8080"]

  poller:
    <<: *belfry
    command: [poller]
    deploy: { replicas: 2 }

  worker:
    <<: *belfry
    command: [worker]
    deploy: { replicas: 2 }
    # A worker lets its attempts finish for 25 s.
    stop_grace_period: 35s
    extra_hosts: ["host.docker.internal:host-gateway"]

  # Verifies and prints what is delivered to http://receiver:9000.
  receiver:
    build: .
    restart: unless-stopped
    command: [listen, --host, 0.0.0.0, --port, "9000"]
    environment:
      BELFRY_URL: http://api:8080
    healthcheck:
      test: [CMD, node, -e, "net.connect(9000, '127.0.0.1', () => process.exit(0))"]
      interval: 5s
      timeout: 5s

  redis:
    image: redis:8.2.2
    restart: unless-stopped
    environment:
      BELFRY_REDIS_MEMORY: ${BELFRY_REDIS_MEMORY:-}
    # By default it may fill a third of the machine, which it shares with Kafka, or half of its container's limit.
    command:
      - sh
      - -ec
      - |
        read -r _ kilobytes _ </proc/meminfo
        bound=$$((kilobytes * 1024 / 3))
        limit=$$(cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null | grep -v max || true)
        if [ -n "$$limit" ] && [ $$((limit / 2)) -lt "$$bound" ]; then bound=$$((limit / 2)); fi
        # The image's entry point gives up root.
        exec $$(command -v docker-entrypoint.sh) redis-server --appendonly yes --appendfsync always --save "" \
          --maxmemory-policy noeviction --maxmemory "$${BELFRY_REDIS_MEMORY:-$$bound}"
    volumes: ["redis:/data"]
    networks: { default: { aliases: [memory] } }
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 120s

  # The store on disk: BELFRY_STORE=disk docker compose --profile disk up
  kvrocks:
    profiles: [disk]
    image: apache/kvrocks:2.14.0
    restart: unless-stopped
    environment:
      BELFRY_STORE: ${BELFRY_STORE:-}
    entrypoint:
      - sh
      - -ec
      - |
        [ "$$BELFRY_STORE" = disk ] || { echo "Belfry is using Redis. Set BELFRY_STORE=disk beside --profile disk."; exit 1; }
        exec kvrocks --config /config/kvrocks.conf --dir /var/lib/kvrocks --bind 0.0.0.0 --port 6379 --log-dir stdout
    configs: [{ source: kvrocks, target: /config/kvrocks.conf }]
    volumes: ["kvrocks:/var/lib/kvrocks"]
    networks: { default: { aliases: [disk] } }
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 2s
      start_period: 60s

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_HEAP_OPTS: -Xmx512m
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      # Kafka's own tools would start a JVM for each check.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]
      interval: 2s
      start_period: 120s

  etcd:
    image: quay.io/coreos/etcd:v3.5.21
    restart: unless-stopped
    command:
      - etcd
      - --data-dir=/data/etcd
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://etcd:2379
      - --auto-compaction-retention=1
    volumes: ["etcd:/data"]
    healthcheck:
      test: [CMD, etcdctl, endpoint, health]
      interval: 2s
      start_period: 30s

configs:
  kvrocks: { file: k8s/on-disk/kvrocks.conf }

volumes:
  redis:
  kvrocks:
  kafka:
  etcd:
