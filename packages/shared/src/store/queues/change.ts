import type { Queue, QueueDocument } from "@belfry/shared/model";
import { StoreUnavailable, sleep } from "@belfry/shared/platform";
import { outlastHeldRequests } from "../dispatch/ahead.ts";
import { countTasks } from "../reports/counts.ts";
import type { Store } from "../store.ts";
import { copyQueue } from "./copy.ts";
import { readQueue, saveQueue } from "./document.ts";
import { newSecret } from "./secret.ts";

type Edit = (queue: QueueDocument) => QueueDocument;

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

function blankQueue(store: Store): QueueDocument {
  return { createdAtMs: Math.floor(store.clock.nowMs()), settings: {}, secrets: [{ secret: newSecret() }] };
}

/** The queue that a new task goes into. The partitions get their copies of a new one with that task. */
export function ensureQueue(store: Store, name: string): Promise<Queue | "too-many"> {
  return withQueue<Queue | "too-many">(store, name, async (queue) => {
    if (!queue) return saveQueue(store, name, 0, blankQueue(store), false);
    return queue.phase ? saveAndCopy(store, name, queue.version, { ...queue, phase: undefined }) : queue;
  });
}

export type Changed = { queue: Queue; created: boolean } | "missing" | "too-many";

/** Answers once every partition has the change, and no request is held that started without it. */
export function changeQueue(store: Store, name: string, edit: Edit, { creates = false } = {}): Promise<Changed> {
  return withQueue<Changed>(store, name, async (queue) => {
    if (!queue && !creates) return "missing";
    const document = { ...edit(queue ?? blankQueue(store)), phase: undefined };
    const saved = await saveAndCopy(store, name, queue?.version ?? 0, document);
    if (typeof saved === "string") return saved;
    if (queue) await outlastHeldRequests();
    return { queue: saved, created: !queue };
  });
}

export type Deleted = "deleted" | "missing" | "holds-tasks";

export function deleteQueue(store: Store, name: string, force: boolean): Promise<Deleted> {
  async function holdsTasks(): Promise<boolean> {
    const { counts, schedules } = await countTasks(store, name);
    return schedules > 0 || Object.values(counts).some((count) => count > 0);
  }

  return withQueue<Deleted>(store, name, async (queue) => {
    if (!queue) return "missing";
    let { version } = queue;
    if (!force) {
      if (await holdsTasks()) return "holds-tasks";
      // Once every partition has `closing`, no task gets in without changing the version again. So a count taken
      // now still holds when the deletion is decided.
      const closing = await saveAndCopy(store, name, version, { ...queue, phase: "closing" });
      if (typeof closing === "string") return "changed";
      if (await holdsTasks()) return "holds-tasks";
      version = closing.version;
    }
    const deleting = await saveAndCopy(store, name, version, { ...queue, phase: "deleting" });
    if (typeof deleting === "string") return "changed";
    if (force) await outlastHeldRequests();
    return "deleted";
  });
}
