import {
  type Log,
  messageOf,
  RedisConnection,
  type RedisSettings,
  randomText,
  SetupError,
  StoreFull,
  StoreUnavailable,
  sleep,
} from "@belfry/shared/platform";
import { createFormat, LATEST_FORMAT, readFormat } from "./format/format.ts";
import { StoreClock } from "./lib/clock.ts";
import { Keys } from "./lib/keys.ts";
import { shareTokenKey } from "./open/token.ts";
import { keyOnEachNode, serverInfo } from "./reports/server-info.ts";

export interface StoreSettings {
  redis: RedisSettings;
  namespace: string;
  partitions: number;
  testClock?: boolean;
}

export interface Store {
  redis: RedisConnection;
  keys: Keys;
  clock: StoreClock;
  /** Its format's version, as last read. */
  format: number;
  /** How often it has been seen to lose writes. Whatever was read before is then in doubt. */
  losses: number;
  /** Signs the tokens of open attempts. */
  tokenKey: string;
}

/** Begins to connect. Use the store only after `checkStore`. */
export function connectStore(settings: StoreSettings, log: Log): Store {
  const redis = new RedisConnection(settings.redis, log);
  const keys = new Keys(settings.namespace, settings.partitions);
  const clock = new StoreClock(redis, keys.meta("advanced"), settings.testClock);
  return { redis, keys, clock, format: LATEST_FORMAT, losses: 0, tokenKey: randomText(43) };
}

/** Waits for Redis, and refuses one that could lose tasks or holds another layout. False if stopped first. */
export async function checkStore(store: Store, log: Log, signal: AbortSignal): Promise<boolean> {
  while (!signal.aborted) {
    try {
      const persists = await checkServers(store);
      await checkFormat(store);
      await Promise.all([store.clock.measure(), shareTokenKey(store)]);
      if (!persists) log.warn("Redis has no append-only file, so its restart loses tasks. Set `appendonly yes`.");
      if (store.format < LATEST_FORMAT)
        log.info(`The store has format ${store.format}. Once no process of 0.1.0 is left, run \`belfry upgrade\`.`);
      return true;
    } catch (error) {
      if (error instanceof StoreFull)
        throw new SetupError("Redis is at its memory limit, so Belfry cannot set up its store. Raise maxmemory.");
      if (!(error instanceof StoreUnavailable)) throw error;
      await sleep(50, signal);
    }
  }
  return false;
}

async function checkServers(store: Store): Promise<boolean> {
  const nodes = await Promise.all(keyOnEachNode(store).map((key) => serverInfo(store, key)));
  const { topology, db } = store.redis.settings.url;
  for (const { redis_version: version = "", maxmemory_policy: policy = "", redis_mode: mode, role } of nodes) {
    if (mode === "sentinel")
      throw new SetupError("BELFRY_REDIS_URL names a sentinel. Write it as redis+sentinel://host:port/master.");
    if (Number.parseInt(version, 10) < 7)
      throw new SetupError(`Belfry needs Redis 7.0 or later, and found ${version}.`);
    // Belfry's data has no TTL, so the volatile policies cannot touch it.
    if (policy.startsWith("allkeys")) {
      throw new SetupError(`Redis has maxmemory-policy ${policy}, which would drop tasks. Set it to noeviction.`);
    }
    if (mode === "cluster" && topology !== "cluster") {
      throw new SetupError("BELFRY_REDIS_URL names a node of a Redis Cluster. Begin it with redis+cluster://.");
    }
    if (role === "slave" && topology === "single") {
      throw new SetupError(
        "BELFRY_REDIS_URL names a replica. Name the primary, or its sentinels with redis+sentinel://.",
      );
    }
  }
  // Where the database does not exist, ioredis carries on in number 0.
  if (db !== 0) {
    await store.redis.command("", "select", db).catch((error) => {
      throw error instanceof StoreUnavailable
        ? error
        : new SetupError(`BELFRY_REDIS_URL names database ${db}, which Redis refuses: ${messageOf(error)}.`);
    });
  }
  return nodes.every((node) => node.aof_enabled === "1");
}

async function checkFormat(store: Store): Promise<void> {
  if (store.clock.isTest && store.redis.isCluster)
    throw new SetupError("BELFRY_TEST_CLOCK needs a single Redis, and BELFRY_REDIS_URL names a Cluster.");
  // Read first: a full Redis refuses the write, and must still be drained.
  const { version, partitions, isTest = false } = (await readFormat(store)) ?? (await createFormat(store));
  if (version > LATEST_FORMAT) {
    throw new SetupError(
      `The store has format ${version}, and this Belfry reads up to format ${LATEST_FORMAT}. Run the release that wrote it, or a later one.`,
    );
  }
  if (partitions !== store.keys.partitions.length) {
    throw new SetupError(
      `The store was created with ${partitions} partitions, and BELFRY_PARTITIONS is ${store.keys.partitions.length}. Set it to ${partitions}.`,
    );
  }
  if (isTest !== store.clock.isTest) {
    const remedy = "Use another BELFRY_DATA_DIR or BELFRY_NAMESPACE.";
    throw new SetupError(
      isTest
        ? `This store was made with BELFRY_TEST_CLOCK=true, and only \`belfry standalone\` with that setting runs on it. ${remedy}`
        : `BELFRY_TEST_CLOCK is set, and this store was made without it. A test clock would run its real tasks early. ${remedy}`,
    );
  }
  store.format = version;
}
