import { chunks } from "@belfry/shared/platform";
import { outlastHeldRequests } from "../dispatch/ahead.ts";
import { refreshFormat } from "../format/format.ts";
import { loadScript, runOnMeta, runOnShard } from "../lib/script.ts";
import { changeQueue } from "../queues/change.ts";
import { allQueueNames, readQueues } from "../queues/document.ts";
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
  // Release 0.1.0 knows only the pause of one queue.
  return String(await runOnMeta(store, setScript, [store.format < 2 ? "each" : "all", value])) === "set";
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
  if ((await refreshFormat(store)) >= 2)
    await Promise.all(keys.shardsOf("any").map((shard) => runOnShard(store, copyScript, shard, copy)));
  if (kind === "each") await pauseEachQueue(store);
  if (kind === "") await resumeEachQueue(store);
  await redis.commandEvenIfFull(key, "hset", "copied", version);
}

async function setPaused(store: Store, names: string[], paused: true | undefined): Promise<void> {
  await Promise.all(names.map((name) => changeQueue(store, name, (queue) => ({ ...queue, paused }))));
}

/** Those that were running are remembered, for the resume. */
async function pauseEachQueue(store: Store): Promise<void> {
  for await (const names of allQueueNames(store, QUEUES_AT_ONCE)) {
    const running = (await readQueues(store, names)).flatMap((queue) => (queue && !queue.paused ? queue.name : []));
    if (running.length > 0) await store.redis.commandEvenIfFull(store.keys.meta("paused_queues"), "sadd", ...running);
    await setPaused(store, running, true);
  }
}

async function resumeEachQueue(store: Store): Promise<void> {
  const key = store.keys.meta("paused_queues");
  const all = ((await store.redis.command(key, "smembers", key)) as Buffer[]).map(String);
  for (const names of chunks(all, QUEUES_AT_ONCE)) {
    await setPaused(store, names, undefined);
    await store.redis.command(key, "srem", key, ...names);
  }
}
