import { chunks } from "@belfry/shared/platform";
import { outlastHeldRequests } from "../dispatch/ahead.ts";
import { loadScript, runOnMeta, runOnShard } from "../lib/script.ts";
import { changeQueue } from "../queues/change.ts";
import type { Store } from "../store.ts";

const setScript = loadScript(new URL("./set-pause.lua", import.meta.url), { acknowledges: true });
const copyScript = loadScript(new URL("./copy-pause.lua", import.meta.url), { acknowledges: true });

const QUEUES_AT_ONCE = 16;

/** Holds every queue, or lets them go. After a pause has answered, no attempt starts. */
export async function setPause(store: Store, isPaused: boolean): Promise<void> {
  await runOnMeta(store, setScript, [isPaused ? "all" : ""]);
  await finishPause(store);
  if (isPaused) await outlastHeldRequests(store);
}

/** Decides on a pause, unless this value of BELFRY_START_PAUSED was the last to do so. `finishPause` carries it out. */
export async function pauseOnce(store: Store, value: string): Promise<boolean> {
  return String(await runOnMeta(store, setScript, ["all", value])) === "set";
}

/** Brings the partitions up to the last pause or resume, if nobody has. Safe to repeat, from any process. */
export async function finishPause(store: Store): Promise<void> {
  const { redis, keys } = store;
  const key = keys.meta("pause");
  const fields = (await redis.command(key, "hmget", key, "version", "kind", "copied")) as (Buffer | null)[];
  const [version = "", kind, copied] = fields.map((field) => String(field ?? ""));
  store.isPaused = kind === "all";
  if (copied === version) return;
  const copy = { version: Number(version), isPaused: store.isPaused };
  await Promise.all(keys.shardsOf("any").map((shard) => runOnShard(store, copyScript, shard, copy)));
  if (kind === "") await resumeEachQueue(store);
  await redis.commandEvenIfFull(key, "hset", "copied", version);
}

/** A store of format 2 may list queues that were paused one by one in place of everything. */
async function resumeEachQueue(store: Store): Promise<void> {
  const key = store.keys.meta("paused_queues");
  const all = ((await store.redis.command(key, "smembers", key)) as Buffer[]).map(String);
  for (const names of chunks(all, QUEUES_AT_ONCE)) {
    await Promise.all(names.map((name) => changeQueue(store, name, (queue) => ({ ...queue, paused: undefined }))));
    await store.redis.command(key, "srem", key, ...names);
  }
}
