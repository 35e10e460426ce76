import {
  type Log,
  RedisConnection,
  type RedisSettings,
  randomText,
  SetupError,
  StoreFull,
  StoreUnavailable,
  sleep,
} from "@belfry/shared/platform";
import { appendAudit } from "./audit/audit.ts";
import { checkServers } from "./check-servers.ts";
import { COMMAND_FILE } from "./disk/on-disk.ts";
import { createFormat, LATEST_FORMAT, readFormat, UNFINISHED_COPY } from "./format/format.ts";
import { StoreClock } from "./lib/clock.ts";
import { Keys } from "./lib/keys.ts";
import { loadScript } from "./lib/script.ts";
import { shareTokenKey } from "./open/token.ts";
import { finishPause, pauseOnce } from "./pause/pause.ts";
import { Keyring } from "./queues/keyring.ts";
import { resealQueues } from "./queues/reseal.ts";

const commandScript = loadScript(COMMAND_FILE, { acknowledges: false });

export interface StoreSettings {
  redis: RedisSettings;
  namespace: string;
  partitions: number;
  testClock?: boolean;
  secretsKeys?: string[];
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
  keyring: Keyring;
  /** Aborts, with a SetupError, once this process has met a queue that its keys cannot open. */
  lockedOut: AbortController;
  /** Whether everything is paused, as last read. */
  isPaused: boolean;
}

/** Begins to connect. Use the store only after `checkStore`. */
export function connectStore(settings: StoreSettings, log: Log): Store {
  const redis = new RedisConnection(settings.redis, log, commandScript);
  const keys = new Keys(settings.namespace, settings.partitions);
  const clock = new StoreClock(redis, keys.meta("advanced"), settings.testClock);
  return {
    redis,
    keys,
    clock,
    format: LATEST_FORMAT,
    losses: 0,
    tokenKey: randomText(43),
    keyring: new Keyring(settings.secretsKeys),
    lockedOut: new AbortController(),
    isPaused: false,
  };
}

/** Waits for Redis, and refuses one that could lose tasks or holds another layout. False if stopped first. */
export async function checkStore(store: Store, log: Log, signal: AbortSignal, startPaused?: string): Promise<boolean> {
  while (!signal.aborted) {
    try {
      const warnings = await checkServers(store);
      await checkFormat(store);
      await Promise.all([store.clock.measure(), shareTokenKey(store)]);
      await checkSecrets(store, log);
      if (startPaused !== undefined) await pauseAtStart(store, log, startPaused);
      await finishPause(store);
      if (store.isPaused) log.warn("Everything is paused, until `belfry resume`.");
      for (const warning of warnings) log.warn(warning);
      if (store.format < LATEST_FORMAT)
        log.info(`The store has format ${store.format}. Once no process of 0.1.0 is left, run \`belfry upgrade\`.`);
      return true;
    } catch (error) {
      store.lockedOut.signal.throwIfAborted();
      if (error instanceof StoreFull)
        throw new SetupError(
          store.redis.isOnDisk
            ? "Kvrocks's disk is full, so Belfry cannot set up its store. Make room on it."
            : "Redis is at its memory limit, so Belfry cannot set up its store. Raise maxmemory.",
        );
      if (!(error instanceof StoreUnavailable)) throw error;
      await sleep(50, signal);
    }
  }
  return false;
}

async function checkSecrets(store: Store, log: Log): Promise<void> {
  if (store.keyring.encrypts && store.format < 2)
    throw new SetupError(
      "BELFRY_SECRETS_KEY needs store format 2, and this store has format 1. Start without it, replace every process of 0.1.0, and run `belfry upgrade`.",
    );
  const count = await resealQueues(store);
  if (count > 0) log.info(`stored ${count} queues anew, as the first entry of BELFRY_SECRETS_KEY says`);
}

async function pauseAtStart(store: Store, log: Log, value: string): Promise<void> {
  if (!(await pauseOnce(store, value)))
    return log.info(
      "This value of BELFRY_START_PAUSED has acted before, and pauses nothing now. A new value acts again.",
    );
  const entry = { key: null, action: "cluster.pause", queue: null, detail: { by: "BELFRY_START_PAUSED" } };
  log.warn({ audit: entry }, "BELFRY_START_PAUSED has paused every queue.");
  await appendAudit(store, "audit", [entry]);
}

async function checkFormat(store: Store): Promise<void> {
  if (store.clock.isTest && store.redis.isCluster)
    throw new SetupError("BELFRY_TEST_CLOCK needs a single Redis, and BELFRY_REDIS_URL names a Cluster.");
  // Read first: a full Redis refuses the write, and must still be drained.
  const { version, partitions, isTest = false } = (await readFormat(store)) ?? (await createFormat(store));
  if (version === UNFINISHED_COPY)
    throw new SetupError("This store is a copy that is not finished. Run the same `belfry copy-store` again.");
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
