// Puts the store together. No other module of it imports this one.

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
import { checkServers } from "./check-servers.ts";
import { checkFormat, readFormat } from "./format/format.ts";
import { createStore, migrate, readFence } from "./format/migrate.ts";
import { standBy } from "./format/stand-by.ts";
import { appendAudit } from "./ops/audit/audit.ts";
import { pauseOnce, putRight } from "./ops/partitions/pause.ts";
import { resealQueues } from "./ops/queues/reseal.ts";
import { FORMAT, Keys, loadProgram, type Store, StoreClock } from "./runtime/index.ts";
import { Keyring } from "./secrets/keyring.ts";
import { shareTokenKey } from "./secrets/token.ts";

const loadCommands = loadProgram("command", 'return require("command")');

export interface StoreSettings {
  redis: RedisSettings;
  namespace: string;
  partitions: number;
  testClock?: boolean;
  secretsKeys?: string[];
}

/** Begins to connect. Use the store only after `checkStore`. */
export function connectStore(settings: StoreSettings, log: Log): Store {
  const redis = new RedisConnection(settings.redis, log, loadCommands());
  const keys = new Keys(settings.namespace, settings.partitions);
  const clock = new StoreClock(redis, keys.meta("advanced"), settings.testClock);
  return {
    redis,
    keys,
    clock,
    format: FORMAT,
    losses: 0,
    tokenKey: randomText(43),
    keyring: new Keyring(settings.secretsKeys),
    lockedOut: new AbortController(),
    leftBehind: new AbortController(),
    isPaused: false,
  };
}

export interface Opening {
  startPaused?: string;
  /** Called where there is no store yet. It throws if none is to be made. */
  beforeFirstStart?(): Promise<void>;
}

/** Waits for Redis, refuses one that could lose tasks, and brings the store to this release's format. False if stopped first. */
export async function checkStore(
  store: Store,
  log: Log,
  signal: AbortSignal,
  { startPaused, beforeFirstStart }: Opening = {},
): Promise<boolean> {
  while (!signal.aborted) {
    try {
      const warnings = await checkServers(store);
      if (!(await reachOwnFormat(store, log, signal, beforeFirstStart))) break;
      await Promise.all([store.clock.measure(), shareTokenKey(store)]);
      await checkSecrets(store, log);
      if (startPaused !== undefined) await pauseAtStart(store, log, startPaused);
      await putRight(store, log);
      if (store.isPaused) log.warn("Everything is paused, until `belfry resume`.");
      for (const warning of warnings) log.warn(warning);
      return true;
    } catch (error) {
      for (const { signal } of [store.lockedOut, store.leftBehind]) signal.throwIfAborted();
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

async function reachOwnFormat(
  store: Store,
  log: Log,
  signal: AbortSignal,
  beforeFirstStart: Opening["beforeFirstStart"],
): Promise<boolean> {
  if (store.clock.isTest && store.redis.isCluster)
    throw new SetupError("BELFRY_TEST_CLOCK needs a single Redis, and BELFRY_REDIS_URL names a Cluster.");
  // Read first: a full Redis refuses the write, and must still be drained.
  const stored = await readFormat(store);
  if (!stored) await beforeFirstStart?.();
  const format = stored ?? (await createStore(store));
  checkFormat(store, { ...format, version: Math.max(format.version, await readFence(store)) });
  store.format = format.version;
  if (store.format === FORMAT) return true;
  await standBy(store, log, signal);
  if (signal.aborted) return false;
  store.format = (await migrate(store, log, { key: null, by: "a service's start" })).format;
  return true;
}
