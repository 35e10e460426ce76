import {
  formatAddress,
  isKvrocks,
  messageOf,
  type RedisSettings,
  replicasWanted,
  usageOf,
} from "@belfry/shared/platform";
import {
  FORMAT,
  keyOnEachNode,
  MOVED,
  readFormat,
  type Store,
  serverInfo,
  serverSetting,
  UNFINISHED_COPY,
} from "@belfry/shared/store";
import { reachStore } from "../servers/reach.ts";
import type { Settings } from "../settings/settings.ts";
import { clockFinding, type Finding, finding } from "./finding.ts";
import { kvrocksFindings, redisFindings, replicasFinding, roomFinding } from "./node-findings.ts";

const MIGRATE = "This release stands by while older pollers or workers run. Stop them, or run `belfry upgrade`.";

const CLOSED: Record<number, [holds: string, remedy: string]> = {
  [UNFINISHED_COPY]: ["a copy that is not finished", "Run the same `belfry copy-store` again."],
  [MOVED]: ["a store that has moved to another server", "Name that server, or run `belfry copy-store --undo`."],
};

async function checkNode(store: Store, key: string, suffix: string): Promise<Finding[]> {
  const info = await serverInfo(store, key);
  const node = {
    name: (isKvrocks(info) ? "Kvrocks" : "Redis") + suffix,
    info,
    minReplicas: replicasWanted(info, store.redis.settings.minReplicas),
    isElastic: store.redis.settings.minReplicas === undefined,
    setting: async (name: string) => (await serverSetting(store, key, name)) ?? "unknown",
  };
  const own = await (isKvrocks(info) ? kvrocksFindings : redisFindings)(node);
  return [...own, replicasFinding(node), roomFinding(node, usageOf(info))];
}

/** It only reads. */
export async function checkRedis(redis: RedisSettings, settings: Settings): Promise<Finding[]> {
  const { namespace, partitions } = settings;
  let reached: Store | undefined;
  try {
    const store = await reachStore(redis, settings);
    reached = store;
    const nodes = keyOnEachNode(store);
    const found = await Promise.all(
      nodes.map((key, index) => checkNode(store, key, nodes.length > 1 ? ` ${index}` : "")),
    );
    const stored = await readFormat(store);
    const format = stored ?? { version: FORMAT, partitions };
    const [holds, remedy] = CLOSED[format.version] ?? [
      `format ${format.version}, ${format.partitions} partitions`,
      `Run a release that reads format ${format.version}, with BELFRY_PARTITIONS=${format.partitions}.`,
    ];
    return [
      ...found.flat(),
      finding(
        "store",
        format.version <= FORMAT && format.partitions === partitions,
        `${stored ? holds : `nothing yet in the namespace ${namespace}`}, at ${redis.url.addresses.map(formatAddress)}`,
        remedy,
      ),
      ...(format.version < FORMAT ? [finding("format", false, `older than ${FORMAT}`, MIGRATE, "warning")] : []),
      clockFinding("clock of this host", store.clock.offsetMs()),
    ];
  } catch (error) {
    return [finding("Redis", false, messageOf(error), "Start it, or correct BELFRY_REDIS_URL.")];
  } finally {
    reached?.redis.close();
  }
}
