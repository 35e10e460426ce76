import { limits, type Queue, type QueueDocument } from "@belfry/shared/model";
import { SetupError, StoreUnavailable } from "@belfry/shared/platform";
import { command, metaScript, readJson, readList, type Store, swap } from "../../runtime/index.ts";

const save = metaScript<object, number | "changed" | "too-many">("save-queue", { acknowledges: true });

const QUEUES_AT_ONCE = 200;

/** Waits until replicas have the documents read so far. In a cluster, a task's own `WAIT` is on another node. */
export async function confirmQueues(store: Store): Promise<void> {
  if (store.redis.settings.url.topology === "cluster") await swap(store, store.keys.meta("barrier"), { new: "1" });
}

/** Each is its version, a space, and its JSON as the keyring stores it. */
export async function readDocuments(store: Store, names: string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const texts = await command<(Buffer | null)[]>(store, "hmget", store.keys.meta("queues"), ...names);
  return texts.map((text) => text?.toString());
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
export async function keptQuota(store: Store, name: string): Promise<{ maxTasks?: number }> {
  const maxTasks = await readJson<number>(store, "hget", store.keys.meta("quotas"), name);
  return maxTasks ? { maxTasks } : {};
}

export const countQueues = (store: Store): Promise<number> => command(store, "hlen", store.keys.meta("queues"));

export async function readQueue(store: Store, name: string): Promise<Queue | undefined> {
  return (await readQueues(store, [name]))[0];
}

export function queueNames(store: Store, after: string | undefined, count: number, prefix = ""): Promise<string[]> {
  // Every character of a name comes before the tilde.
  const range = [after === undefined || after < prefix ? `[${prefix}` : `(${after}`, `(${prefix}~`];
  return readList(store, "zrange", store.keys.meta("queue_names"), ...range, "BYLEX", "LIMIT", 0, count);
}

/** Every queue's name, some at a time. */
export async function* allQueueNames(store: Store): AsyncGenerator<string[]> {
  for (let names = await queueNames(store, undefined, QUEUES_AT_ONCE); names.length > 0; ) {
    yield names;
    names = await queueNames(store, names.at(-1), QUEUES_AT_ONCE);
  }
}

export async function saveQueue(
  store: Store,
  name: string,
  readVersion: number,
  { createdAtMs, settings, secrets, headerKey, paused, phase }: QueueDocument,
  needsCopies: boolean,
  maxQueues: number = limits.queues,
): Promise<Queue | "changed" | "too-many"> {
  const document = { createdAtMs, settings, secrets, headerKey, paused, phase };
  const sealed = store.keyring.seal(name, JSON.stringify(document));
  const reply = await save(store, { name, readVersion, document: sealed, needsCopies, maxQueues });
  return typeof reply === "number" ? { ...document, name, version: reply } : reply;
}
