import { limits, type Queue, type QueueDocument } from "@belfry/shared/model";
import { StoreUnavailable, sleep } from "@belfry/shared/platform";
import type { Store } from "../../runtime/index.ts";
import { lacksHeaderKey, withHeaderKey, withNewKey } from "../../secrets/own-headers.ts";
import { newSecret } from "../../secrets/signing.ts";
import { outlastHeldRequests } from "../dispatch/pace.ts";
import { type Counts, countTasks } from "../reports/counts.ts";
import { copyQueue } from "./copy.ts";
import { countQueues, keptQuota, readQueue, saveQueue } from "./document.ts";

type Edit = (queue: QueueDocument) => QueueDocument;

/** How many more queues the caller may make, where that is limited. It throws if it is none. */
export type QueueRoom = () => Promise<number>;

/** Runs `turn` on the current document until no other writer gets in between. It first finishes a deletion in progress. */
async function withQueue<Result>(
  store: Store,
  name: string,
  turn: (queue: Queue | undefined) => Promise<Result | "changed">,
): Promise<Result> {
  for (let tries = 0; tries < 30; tries++) {
    const queue = await readQueue(store, name);
    if (queue?.phase === "deleting") {
      await copyQueue(store, queue);
      continue;
    }
    const result = await turn(queue);
    if (result !== "changed") return result;
    if (tries > 0) await sleep(Math.random() * 10 * tries);
  }
  throw new StoreUnavailable("too many requests are changing this queue at once");
}

async function saveAndCopy(
  store: Store,
  name: string,
  readVersion: number,
  document: QueueDocument,
): ReturnType<typeof saveQueue> {
  const saved = await saveQueue(store, name, readVersion, document, true);
  if (typeof saved !== "string") await copyQueue(store, saved);
  return saved;
}

/** Others may make queues while the caller's are counted. It then counts again, since some of those may be its own. */
async function saveNew(store: Store, name: string, document: QueueDocument, needsCopies: boolean, room?: QueueRoom) {
  const most = room ? Math.min(limits.queues, (await countQueues(store)) + (await room())) : limits.queues;
  const saved = await saveQueue(store, name, 0, document, needsCopies, most);
  if (needsCopies && typeof saved !== "string") await copyQueue(store, saved);
  return saved === "too-many" && most < limits.queues ? "changed" : saved;
}

async function blankQueue(store: Store, name: string): Promise<QueueDocument> {
  const [createdAtMs, settings] = [Math.floor(store.clock.nowMs()), await keptQuota(store, name)];
  return withHeaderKey(store, { createdAtMs, settings, secrets: [{ secret: newSecret() }] });
}

/** The queue that a new task goes into. The partitions get their copies of a new one with that task. */
export function ensureQueue(store: Store, name: string, room?: QueueRoom): Promise<Queue | "too-many"> {
  return withQueue<Queue | "too-many">(store, name, async (queue) => {
    if (!queue) return saveNew(store, name, await blankQueue(store, name), false, room);
    if (!queue.phase && !lacksHeaderKey(store, queue)) return queue;
    return saveAndCopy(store, name, queue.version, withHeaderKey(store, { ...queue, phase: undefined }));
  });
}

/** Gives a queue the key that its groups' endpoints need, unless it has that or is gone. */
export async function ensureKey(store: Store, name: string): Promise<void> {
  await withQueue(store, name, async (queue) =>
    queue && !queue.headerKey ? saveAndCopy(store, name, queue.version, withNewKey(queue)) : queue,
  );
}

/**
 * Answers the version under which `isEmpty` holds. Once every partition has `closing`, no task gets in without changing
 * the version again. So a count taken then still holds when the next version is saved.
 */
async function closeIfEmpty(
  store: Store,
  queue: Queue,
  isEmpty: (counted: Counts) => boolean,
): Promise<number | "holds-tasks" | "changed"> {
  if (!isEmpty(await countTasks(store, queue.name))) return "holds-tasks";
  const closing = await saveAndCopy(store, queue.name, queue.version, { ...queue, phase: "closing" });
  if (typeof closing === "string") return "changed";
  return isEmpty(await countTasks(store, queue.name)) ? closing.version : "holds-tasks";
}

export const hasNoWork = ({ counts, schedules }: Counts): boolean =>
  counts.scheduled + counts.running + schedules === 0;
const hasNothing = ({ counts, schedules }: Counts): boolean => schedules === 0 && !Object.values(counts).some(Boolean);

export type Changed = { queue: Queue; before?: Queue } | "missing" | "too-many" | "holds-tasks";

/**
 * Answers once every partition has the change, and no request is held that started without it. Only a queue with no
 * work may change `pull`.
 */
export function changeQueue(
  store: Store,
  name: string,
  edit: Edit,
  { creates, room }: { creates?: boolean; room?: QueueRoom } = {},
): Promise<Changed> {
  return withQueue<Changed>(store, name, async (queue) => {
    if (!queue && !creates) return "missing";
    const document = { ...edit(queue ?? (await blankQueue(store, name))), phase: undefined };
    const changesPull = queue && queue.settings.pull !== document.settings.pull;
    const version = changesPull ? await closeIfEmpty(store, queue, hasNoWork) : (queue?.version ?? 0);
    if (typeof version === "string") return version;
    const saved = await (queue
      ? saveAndCopy(store, name, version, document)
      : saveNew(store, name, document, true, room));
    if (typeof saved === "string") return saved;
    if (queue) await outlastHeldRequests(store);
    return { queue: saved, before: queue };
  });
}

export type Deleted = "deleted" | "missing" | "holds-tasks";

export function deleteQueue(store: Store, name: string, force: boolean): Promise<Deleted> {
  return withQueue<Deleted>(store, name, async (queue) => {
    if (!queue) return "missing";
    const version = force ? queue.version : await closeIfEmpty(store, queue, hasNothing);
    if (typeof version === "string") return version;
    const deleting = await saveAndCopy(store, name, version, { ...queue, phase: "deleting" });
    if (typeof deleting === "string") return "changed";
    if (force) await outlastHeldRequests(store);
    return "deleted";
  });
}
