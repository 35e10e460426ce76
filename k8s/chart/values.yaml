# One release to a namespace. docs/guides/deployment.md has the steps.
image:
  repository: registry.example.com/belfry
  # By default, the chart's appVersion.
  tag: ""

# Runs `belfry standalone` in each pod of the api, and no poller, worker, Kafka or etcd.
standalone: false

# Any of docs/reference/configuration.md. Those with a password go in the secret belfry-servers.
settings: {}

# At the first install, makes the random secrets that do not exist yet. Turn it off for a tool that renders the chart
# with no access to the cluster, such as Argo CD, and run scripts/k8s-secrets.
makeSecrets: true

# Each scales between its two numbers, on CPU.
api:
  minReplicas: 2
  maxReplicas: 10
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }
poller:
  minReplicas: 2
  maxReplicas: 2
  resources:
    requests: { cpu: 250m, memory: 192Mi }
    limits: { memory: 512Mi }
worker:
  minReplicas: 2
  # Workers beyond BELFRY_KAFKA_PARTITIONS would get no work.
  maxReplicas: 12
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }

# Sends the rows of an outbox in your PostgreSQL. docs/guides/outbox.md has the steps.
relay:
  # A secret of yours, with BELFRY_RELAY_FROM and BELFRY_API_KEY. With none, no relay runs.
  secret: ""
  replicas: 2
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }

# With `bundled`, the chart runs three of a server. For your own, put BELFRY_REDIS_URL in the secret belfry-servers,
# and BELFRY_KAFKA_BROKERS and BELFRY_ETCD_ENDPOINTS in `settings`.
redis:
  bundled: true
  image: redis:8.2.2
  storage: 20Gi
  # Half of the limit below: rewriting the append-only file can take as much again.
  maxMemory: 4gb
  # How long the primary may be silent before the sentinels replace it.
  downAfterMs: 1200
  resources:
    requests: { cpu: 500m, memory: 4Gi }
    limits: { memory: 8Gi }
# Of the bundled Redis. docs/guides/backups.md has the steps.
backup:
  # A PersistentVolumeClaim of yours, for the files. With none, no backup is taken.
  claim: ""
  # In UTC.
  schedule: "0 * * * *"
  keep: 24
  # A file in that claim, from which a new installation starts, paused.
  restore: ""

kafka:
  bundled: true
  image: apache/kafka:4.1.1
  storage: 10Gi
  resources:
    requests: { cpu: 250m, memory: 1Gi }
    limits: { memory: 1536Mi }
etcd:
  bundled: true
  image: quay.io/coreos/etcd:v3.5.21
  storage: 2Gi
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 512Mi }
