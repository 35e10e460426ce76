import { limits, type Queue, type QueueDocument } from "@belfry/shared/model";
import { SetupError, StoreUnavailable } from "@belfry/shared/platform";
import { loadScript, runOnMeta } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./save.lua", import.meta.url), { acknowledges: true });

const barrierScript = loadScript(new URL("./barrier.lua", import.meta.url), { acknowledges: true });

/** Waits until replicas have the documents read so far. In a cluster, a task's own `WAIT` is on another node. */
export async function confirmQueues(store: Store): Promise<void> {
  if (store.redis.settings.url.topology === "cluster") await runOnMeta(store, barrierScript, []);
}

/** Each is its version, a space, and its JSON as the keyring stores it. */
export async function readDocuments({ redis, keys }: Store, names: string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const key = keys.meta("queues");
  return ((await redis.command(key, "hmget", key, ...names)) as (Buffer | null)[]).map((text) => text?.toString());
}

/** Where no key fits, the process must stop. Until it has, its callers see an outage, which costs no task an attempt. */
export function openDocument(
  { keyring, lockedOut }: Store,
  name: string,
  stored: string,
): { version: number; json: string; isCurrent: boolean } {
  const opened = keyring.open(name, stored.slice(stored.indexOf(" ") + 1));
  if (opened) return { ...opened, version: Number.parseInt(stored, 10) };
  const fault = keyring.hasKeys ? "has no key that opens it" : "is not set";
  const message = `The queue ${name} is encrypted, and BELFRY_SECRETS_KEY ${fault}. Give every service the key that wrote it.`;
  lockedOut.abort(new SetupError(message));
  throw new StoreUnavailable("this process lacks the BELFRY_SECRETS_KEY of the store");
}

export async function readQueues(store: Store, names: string[]): Promise<(Queue | undefined)[]> {
  const documents = await readDocuments(store, names);
  return names.map((name, index) => {
    const opened = documents[index] && openDocument(store, name, documents[index]);
    return opened && { ...JSON.parse(opened.json), name, version: opened.version };
  });
}

/** The `maxTasks` that a deleted queue had. The next queue of its name begins with that. */
export async function keptQuota({ redis, keys }: Store, name: string): Promise<{ maxTasks?: number }> {
  const stored = await redis.command(keys.meta("quotas"), "hget", keys.meta("quotas"), name);
  return stored ? { maxTasks: Number(String(stored)) } : {};
}

export async function countQueues({ redis, keys }: Store): Promise<number> {
  return (await redis.command(keys.meta("queues"), "hlen", keys.meta("queues"))) as number;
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

/** Every queue's name, `count` at a time. */
export async function* allQueueNames(store: Store, count: number): AsyncGenerator<string[]> {
  for (let names = await queueNames(store, undefined, count); names.length > 0; ) {
    yield names;
    names = await queueNames(store, names.at(-1), count);
  }
}

export async function saveQueue(
  store: Store,
  name: string,
  readVersion: number,
  { createdAtMs, settings, secrets, headerKey, paused, phase }: QueueDocument,
  needsCopies: boolean,
): Promise<Queue | "changed" | "too-many"> {
  const document = { createdAtMs, settings, secrets, headerKey, paused, phase };
  const args = [
    name,
    readVersion,
    store.keyring.seal(name, JSON.stringify(document)),
    needsCopies ? 1 : 0,
    limits.queues,
  ];
  const reply = await runOnMeta<number | Buffer>(store, script, args);
  return typeof reply === "number" ? { ...document, name, version: reply } : (String(reply) as "changed" | "too-many");
}
