import { loadScript, runOnMeta, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";

const fenceScript = loadScript(new URL("./fence.lua", import.meta.url), { acknowledges: true });
const raiseScript = loadScript(new URL("./raise-format.lua", import.meta.url), { acknowledges: true });

/** The format of a new store. Every earlier one is read as it is. */
export const LATEST_FORMAT = 2;

/** The version of a store that `belfry copy-store` has begun and not finished. */
export const UNFINISHED_COPY = 1_000_000;

export interface Format {
  version: number;
  partitions: number;
  /** It has a test clock. */
  isTest?: true;
}

const formatOf = ({ keys, clock }: Store, version: number): Format => ({
  version,
  partitions: keys.partitions.length,
  isTest: clock.isTest || undefined,
});

/** Undefined where there is no store yet. */
export async function readFormat({ redis, keys }: Store): Promise<Format | undefined> {
  const key = keys.meta("format");
  const stored = await redis.command(key, "get", key);
  return stored ? JSON.parse(String(stored)) : undefined;
}

/** Gives an empty store this format, and answers the one that it then has: another process may have been first. */
export async function createFormat(store: Store, version = LATEST_FORMAT): Promise<Format> {
  const key = store.keys.meta("format");
  const ours = formatOf(store, version);
  const theirs = await store.redis.command(key, "set", key, JSON.stringify(ours), "NX", "GET");
  if (theirs) return JSON.parse(String(theirs));
  return version === LATEST_FORMAT ? raiseFormat(store) : ours;
}

/** Its time depends only on the number of partitions. It is safe to repeat, and under today's processes. */
export async function raiseFormat(store: Store): Promise<Format> {
  // The partitions come first, so that a fence outside them vouches for all.
  await Promise.all(store.keys.shardsOf("").map((shard) => runOnShard(store, fenceScript, shard, {})));
  return JSON.parse(String(await runOnMeta(store, raiseScript, [JSON.stringify(formatOf(store, LATEST_FORMAT))])));
}

export async function refreshFormat(store: Store): Promise<number> {
  store.format = (await readFormat(store))?.version ?? store.format;
  return store.format;
}
