import { type Log, messageOf, type RedisSettings, sleep } from "@belfry/shared/platform";
import {
  connectStore,
  keyOnEachNode,
  LATEST_FORMAT,
  memoryOf,
  readFormat,
  type Store,
  serverInfo,
} from "@belfry/shared/store";
import type { Settings } from "../settings/settings.ts";
import { clockFinding, type Finding, finding } from "./finding.ts";

async function checkNode(store: Store, key: string, name: string): Promise<Finding[]> {
  const info = await serverInfo(store, key);
  const { usedBytes, limitBytes } = await memoryOf(store, key);
  // Managed servers often block CONFIG.
  const fsync = await store.redis.command(key, "config", "get", "appendfsync").then(
    (reply) => String((reply as Buffer[])[1]),
    () => "unknown",
  );
  const replicas = Object.values(info).filter((line) => /state=online/.test(line)).length;
  const { minReplicas } = store.redis.settings;
  const hasFile = info.aof_enabled === "1";
  const restsOnReplicas = !hasFile && minReplicas > 0 && replicas >= minReplicas;
  const mebibytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;
  return [
    finding(
      name,
      Number.parseInt(info.redis_version ?? "", 10) >= 7 && info.role === "master",
      `version ${info.redis_version}, role ${info.role}`,
      "Name a primary of Redis 7.0 or later in BELFRY_REDIS_URL.",
    ),
    finding(
      `${name} persistence`,
      hasFile && info.aof_last_write_status === "ok",
      hasFile
        ? `append-only file, last write ${info.aof_last_write_status}`
        : `no append-only file, so ${restsOnReplicas ? "tasks last only while one node is up" : "a restart loses tasks"}`,
      "Set `appendonly yes`, and see that its disk has room. Where a service has no such file, use replicas with automatic failover and BELFRY_REDIS_MIN_REPLICAS=1.",
      restsOnReplicas ? "warning" : "problem",
    ),
    finding(
      `${name} durability`,
      fsync === "always" || minReplicas > 0,
      `appendfsync ${fsync}, and writes wait for ${minReplicas} replicas`,
      "A power cut can lose the last writes. Set `appendfsync always`, or add replicas and set BELFRY_REDIS_MIN_REPLICAS=1.",
      "warning",
    ),
    finding(
      `${name} replicas`,
      minReplicas === 0 || replicas > minReplicas,
      `${replicas} online`,
      `Run ${minReplicas + 1}, so that writes go on when a node fails.`,
      replicas < minReplicas ? "problem" : "warning",
    ),
    finding(
      `${name} eviction`,
      !info.maxmemory_policy?.startsWith("allkeys"),
      `maxmemory-policy ${info.maxmemory_policy}`,
      "It would drop tasks. Set `maxmemory-policy noeviction`.",
    ),
    finding(
      `${name} memory`,
      limitBytes === 0 || usedBytes < 0.8 * limitBytes,
      `${mebibytes(usedBytes)} of ${limitBytes ? mebibytes(limitBytes) : "no limit"}`,
      "Raise maxmemory, shorten retention, or purge dead tasks.",
      usedBytes > limitBytes ? "problem" : "warning",
    ),
  ];
}

/** It only reads. */
export async function checkRedis(
  redis: RedisSettings,
  { namespace, partitions }: Settings,
  log: Log,
  lastWarning: () => string,
): Promise<Finding[]> {
  const store = connectStore({ redis, namespace, partitions }, log);
  try {
    for (
      let tries = 0;
      !(await store.clock.measure().then(
        () => true,
        () => false,
      ));
      tries++
    ) {
      if (tries === 25) throw new Error(lastWarning() || "no answer");
      await sleep(100);
    }
    const nodes = keyOnEachNode(store);
    const found = await Promise.all(
      nodes.map((key, index) => checkNode(store, key, nodes.length > 1 ? `Redis ${index}` : "Redis")),
    );
    const stored = await readFormat(store);
    const format = stored ?? { version: LATEST_FORMAT, partitions };
    return [
      ...found.flat(),
      finding(
        "store",
        format.version <= LATEST_FORMAT && format.partitions === partitions,
        stored
          ? `format ${format.version}, ${format.partitions} partitions`
          : `nothing yet in the namespace ${namespace}`,
        `Run a release that reads format ${format.version}, with BELFRY_PARTITIONS=${format.partitions}.`,
      ),
      clockFinding("clock of this host", store.clock.offsetMs()),
    ];
  } catch (error) {
    return [finding("Redis", false, messageOf(error), "Start it, or correct BELFRY_REDIS_URL.")];
  } finally {
    store.redis.close();
  }
}
