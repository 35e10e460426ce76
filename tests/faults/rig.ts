import { rmSync } from "node:fs";
import { freePort } from "@belfry/cli/servers/ports";
import { apiClient } from "@belfry/tests/client";
import { sumOfMetric } from "@belfry/tests/metrics";
import { newNamespace } from "@belfry/tests/namespace";
import { startService } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { startProxy, together } from "./proxy.ts";
import { singleEtcd } from "./topologies/etcd.ts";
import { kafkaBrokers } from "./topologies/kafka.ts";
import { clusterRedis, sentinelRedis, singleRedis } from "./topologies/redis.ts";

/** A service that comes back on the same address. */
export async function restartableService(role, env, logs, redisLink?) {
  const listen = `127.0.0.1:${await freePort()}`;
  const service = {
    role,
    redisLink,
    api: apiClient(`http://${listen}`),
    async launch(more = {}, options?) {
      service.process = await startService(role, { ...env, ...more, BELFRY_LISTEN: listen }, options);
      logs.push(service.process.output);
    },
    async start(more?, options?) {
      await service.launch(more, options);
      await service.process.ready(120_000);
    },
  };
  return service;
}

const REDIS = {
  sentinel: sentinelRedis,
  cluster: clusterRedis,
  disk: (root) => singleRedis(root, { kind: "disk" }),
  "sentinel on disk": (root) => sentinelRedis(root, { kind: "disk" }),
};

/** What every rig can do with its services. */
function assemble(root, servers, services, logs) {
  return {
    services,
    output: () => logs.map((output) => output()).join(""),
    async areReady() {
      for (const { process } of services) await process.ready(120_000);
    },
    async stop() {
      await Promise.all(services.map(({ process }) => process.stop("SIGKILL")));
      await Promise.all(servers.flatMap(({ nodes }) => nodes.map((node) => node.kill())));
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Three standalone processes on one replicated Redis. Each has every role. */
async function startStandalones(settings) {
  const [root, logs] = [scratchDir(), []];
  const redis = await sentinelRedis(root);
  const env = { ...redis.env, ...settings };
  const services = await Promise.all(range(3).map(() => restartableService("standalone", env, logs)));
  await Promise.all(services.map((service) => service.start()));
  const rig = assemble(root, [redis], services, logs);
  return {
    ...rig,
    env,
    redis,
    ofRole: () => services,
    apis: services.map(({ api }) => api),
    rescued: () => sumOfMetric(services, "belfry_rescued_total"),
    recovers: rig.areReady,
  };
}

/** Real servers, and two of each service. With "proxied", every link to a server can be broken. */
export async function startRig(
  kind: "plain" | "proxied" | "three brokers" | "standalone" | keyof typeof REDIS,
  partitions = 64,
) {
  const settings = { BELFRY_NAMESPACE: newNamespace(), BELFRY_PARTITIONS: String(partitions) };
  if (kind === "standalone") return startStandalones(settings);
  const root = scratchDir();
  const proxies = {};
  async function throughProxy(port) {
    proxies.Kafka = await startProxy(port);
    return { properties: { "advertised.listeners": `PLAINTEXT://127.0.0.1:${proxies.Kafka.port}` } };
  }
  // One after another, because the first use of each may install it.
  const redis = await (REDIS[kind] ?? singleRedis)(root);
  const etcd = await singleEtcd(root);
  const kafka = await kafkaBrokers(
    root,
    kind === "three brokers" ? 3 : 1,
    kind === "proxied" ? throughProxy : undefined,
  );
  const env = { ...redis.env, ...kafka.env, ...etcd.env, ...settings };
  if (kind === "three brokers") env.BELFRY_KAFKA_REPLICATION_FACTOR = "3";
  if (kind === "proxied") {
    proxies.etcd = await startProxy(etcd.nodes[0].port);
    env.BELFRY_KAFKA_BROKERS = `127.0.0.1:${proxies.Kafka.port}`;
    env.BELFRY_ETCD_ENDPOINTS = `http://127.0.0.1:${proxies.etcd.port}`;
  }

  const logs = [];
  async function newService(role) {
    const link = kind === "proxied" ? await startProxy(redis.nodes[0].port) : undefined;
    return restartableService(role, link ? { ...env, BELFRY_REDIS_URL: redis.urlAt(link.port) } : env, logs, link);
  }
  const services = await Promise.all(["api", "api", "poller", "poller", "worker", "worker"].map(newService));
  if (kind === "proxied") proxies.Redis = together(services.map(({ redisLink }) => redisLink));
  await Promise.all(services.map((service) => service.start()));
  const ofRole = (role) => services.filter((service) => service.role === role);
  const apis = ofRole("api").map(({ api }) => api);
  const rig = assemble(root, [redis, kafka, etcd], services, logs);

  return {
    ...rig,
    env,
    redis,
    kafka,
    etcd,
    proxies,
    ofRole,
    apis,
    rescued: () => sumOfMetric(ofRole("worker"), "belfry_rescued_total"),
    /** Waits until every service is ready and the pollers have even shares, with no help from anyone. */
    async recovers() {
      await rig.areReady();
      await until(async () => {
        const cluster = (await apis[0].send("GET", "/v1/cluster")).body;
        const shares = cluster.pollers.map(({ id }) => cluster.partitions.filter(({ owner }) => owner === id).length);
        return String(shares) === String([partitions / 2, partitions / 2]);
      });
    },
    async stop() {
      await rig.stop();
      for (const proxy of Object.values(proxies)) proxy.close();
    },
  };
}
