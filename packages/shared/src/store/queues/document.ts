import { limits, type Queue, type QueueDocument } from "@belfry/shared/model";
import { loadScript, runOnMeta } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./save.lua", import.meta.url), { acknowledges: true });

const barrierScript = loadScript(new URL("./barrier.lua", import.meta.url), { acknowledges: true });

/** Waits until replicas have the documents read so far. In a cluster, a task's own `WAIT` is on another node. */
export async function confirmQueues(store: Store): Promise<void> {
  if (store.redis.settings.url.topology === "cluster") await runOnMeta(store, barrierScript, []);
}

export async function readQueues({ redis, keys }: Store, names: string[]): Promise<(Queue | undefined)[]> {
  if (names.length === 0) return [];
  const key = keys.meta("queues");
  const stored = (await redis.command(key, "hmget", key, ...names)) as (Buffer | null)[];
  return names.map((name, index) => {
    const text = stored[index]?.toString();
    return text && { ...JSON.parse(text.slice(text.indexOf(" "))), name, version: Number.parseInt(text, 10) };
  });
}

export async function readQueue(store: Store, name: string): Promise<Queue | undefined> {
  return (await readQueues(store, [name]))[0];
}

export async function queueNames(
  { redis, keys }: Store,
  after: string | undefined,
  count: number,
  prefix = "",
): Promise<string[]> {
  const key = keys.meta("queue_names");
  // Every character of a name comes before the tilde.
  const range = [after === undefined || after < prefix ? `[${prefix}` : `(${after}`, `(${prefix}~`];
  return ((await redis.command(key, "zrange", key, ...range, "BYLEX", "LIMIT", 0, count)) as Buffer[]).map(String);
}

export async function saveQueue(
  store: Store,
  name: string,
  readVersion: number,
  { createdAtMs, settings, secrets, paused, phase }: QueueDocument,
  needsCopies: boolean,
): Promise<Queue | "changed" | "too-many"> {
  const document = { createdAtMs, settings, secrets, paused, phase };
  const args = [name, readVersion, JSON.stringify(document), needsCopies ? 1 : 0, limits.queues];
  const reply = await runOnMeta<number | Buffer>(store, script, args);
  return typeof reply === "number" ? { ...document, name, version: reply } : (String(reply) as "changed" | "too-many");
}
