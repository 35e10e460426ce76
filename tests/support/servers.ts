import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startInfra } from "@belfry/cli/servers/infra";
import { freePort } from "@belfry/cli/servers/ports";
import { STORE_SERVERS } from "@belfry/cli/servers/store-server";
import { readSettings } from "@belfry/cli/settings/settings";

export const tools = { cacheDir: readSettings(process.env).cacheDir, env: process.env, say: console.error };

/** With BELFRY_TEST_STORE=disk, whatever is not told otherwise runs on Kvrocks. */
export const STORE = process.env.BELFRY_TEST_STORE ?? "memory";

export const scratchDir = () => mkdtempSync(join(tmpdir(), "belfry-test-"));

/** Real Redis, etcd and Kafka: containers where a Docker engine answers, and native processes otherwise. */
export async function startServers() {
  const { getContainerRuntimeClient } = await import("testcontainers");
  const hasDocker = await getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
  return hasDocker && STORE === "memory" ? startContainers() : startNativeServers();
}

export async function startNativeServers(config?: string[], kind = config ? "memory" : STORE) {
  const dir = scratchDir();
  const infra = await startInfra(dir, tools, kind, config);
  return {
    ...infra,
    dir,
    async stop() {
      await Promise.all(Object.values(infra.servers).map((server) => server.stop("SIGKILL")));
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export async function startLoneRedis(config?: string[], kind = config ? "memory" : STORE) {
  const [dir, port] = [scratchDir(), await freePort()];
  const { title, name, start } = STORE_SERVERS[kind];
  const servers = { [title]: await start({ dir: join(dir, name), port, config }, tools) };
  return {
    env: { BELFRY_REDIS_URL: `redis://127.0.0.1:${port}` },
    servers,
    dir,
    /** After kill -9, on the same port and data, and without `config`. */
    async restart() {
      await servers[title].stop("SIGKILL");
      servers[title] = await start({ dir: join(dir, name), port }, tools);
    },
    stop: () => servers[title].stop("SIGKILL").then(() => rmSync(dir, { recursive: true })),
  };
}

async function startContainers() {
  const { GenericContainer, Wait } = await import("testcontainers");
  // Kafka must be told its outside port before it starts.
  const kafkaPort = await freePort();
  const containers = await Promise.all([
    new GenericContainer("redis:8.2.2")
      .withCommand(["redis-server", "--appendonly", "yes"])
      .withExposedPorts(6379)
      .start(),
    new GenericContainer("quay.io/coreos/etcd:v3.5.21")
      .withCommand([
        "etcd",
        "--listen-client-urls=http://0.0.0.0:2379",
        "--advertise-client-urls=http://127.0.0.1:2379",
      ])
      .withExposedPorts(2379)
      .withWaitStrategy(Wait.forLogMessage(/ready to serve client requests/))
      .start(),
    new GenericContainer("apache/kafka:4.1.1")
      .withExposedPorts({ container: 9092, host: kafkaPort })
      .withEnvironment({
        KAFKA_NODE_ID: "1",
        KAFKA_PROCESS_ROLES: "broker,controller",
        KAFKA_LISTENERS: "OUTSIDE://:9092,CONTROLLER://:9093,INSIDE://:9094",
        KAFKA_ADVERTISED_LISTENERS: `OUTSIDE://127.0.0.1:${kafkaPort},INSIDE://localhost:9094`,
        KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: "OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT",
        KAFKA_INTER_BROKER_LISTENER_NAME: "INSIDE",
        KAFKA_CONTROLLER_LISTENER_NAMES: "CONTROLLER",
        KAFKA_CONTROLLER_QUORUM_VOTERS: "1@localhost:9093",
        KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1",
        KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1",
        KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0",
      })
      .withWaitStrategy(Wait.forLogMessage(/Kafka Server started/))
      .start(),
  ]);
  const [redis, etcd] = containers;
  return {
    env: {
      BELFRY_REDIS_URL: `redis://${redis.getHost()}:${redis.getMappedPort(6379)}`,
      BELFRY_KAFKA_BROKERS: `127.0.0.1:${kafkaPort}`,
      BELFRY_ETCD_ENDPOINTS: `http://${etcd.getHost()}:${etcd.getMappedPort(2379)}`,
    },
    stop: () => Promise.all(containers.map((container) => container.stop())),
  };
}
