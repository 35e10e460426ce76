import { loadScript, runOnMeta, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";

const fenceScript = loadScript(new URL("./fence.lua", import.meta.url), { acknowledges: true });
const raiseScript = loadScript(new URL("./raise-format.lua", import.meta.url), { acknowledges: true });

/** The format of a new store. Every earlier one is read as it is. */
export const LATEST_FORMAT = 2;

export interface Format {
  version: number;
  partitions: number;
}

/** Undefined where there is no store yet. */
export async function readFormat({ redis, keys }: Store): Promise<Format | undefined> {
  const key = keys.meta("format");
  const stored = await redis.command(key, "get", key);
  return stored ? JSON.parse(String(stored)) : undefined;
}

/** Where another process was first, it answers that one's format. */
export async function createFormat(store: Store): Promise<Format> {
  // Unlike the scripts, this is refused by a full Redis, which could take no task either.
  const key = store.keys.meta("barrier");
  await store.redis.command(key, "set", key, "");
  return writeFormat(store, "new");
}

/** Its time depends only on the number of partitions. It is safe to repeat, and under today's processes. */
export const raiseFormat = (store: Store): Promise<Format> => writeFormat(store, "existing");

/** The partitions come first, so that a store which says format 2 is fenced everywhere. */
async function writeFormat(store: Store, kind: "new" | "existing"): Promise<Format> {
  await Promise.all(store.keys.shardsOf("").map((shard) => runOnShard(store, fenceScript, shard, {})));
  const format: Format = { version: LATEST_FORMAT, partitions: store.keys.partitions.length };
  return JSON.parse(String(await runOnMeta(store, raiseScript, [JSON.stringify(format), kind])));
}
