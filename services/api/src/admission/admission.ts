import { badField, Problem } from "@belfry/shared/input";
import type { Queue, Spec } from "@belfry/shared/model";
import { StoreUnavailable } from "@belfry/shared/platform";
import type { Store } from "@belfry/shared/store";
import { confirmQueues, ensureQueue, QueueCache } from "@belfry/shared/store";
import { STORE_FULL, storeProblem } from "../http/store-problems.ts";
import { queueNotFound, tooManyQueues } from "../tasks/problems.ts";
import { Quota, queueFull } from "./quota.ts";

export interface TurnedAway {
  outcome: "stale-queue" | "full" | "queue-full";
}

/** The stage after admission. */
export interface Writer<Item, Stored> {
  /** Stores one task or schedule in a queue as it was read. With `isFull`, it may only repeat or replace. */
  write(item: Item, queue: Queue, isFull: boolean): Promise<Stored | TurnedAway | Problem>;
}

interface Applicant {
  spec: Spec;
  /** With these it can only replace, so it brings no queue into being. */
  ifVersions?: string[];
}

const MISSING_TARGET = badField(
  "target",
  'is required, because the queue has none; add {"target": {"url": "https://…"}} here or to the queue',
);

/** Lets tasks and schedules into their queue, which it creates if need be. */
export class Admission {
  readonly #store: Store;
  readonly #queues: QueueCache;
  readonly #quota: Quota;

  constructor(store: Store) {
    this.#store = store;
    this.#queues = new QueueCache(store);
    this.#quota = new Quota(store);
  }

  /** One result for each item. A fault of the store fails only the items that it touches. */
  async submit<Item extends Applicant, Stored extends { outcome: string }>(
    name: string,
    items: Item[],
    writer: Writer<Item, Stored>,
    minVersion = 0,
    triesLeft = 10,
  ): Promise<(Stored | Problem)[]> {
    if (items.length === 0) return [];
    const queue = await this.#queueFor(name, items, minVersion);
    if (!queue) return items.map(({ ifVersions }) => (ifVersions ? queueNotFound(name) : MISSING_TARGET));
    const { room, release } = await this.#quota.reserve(queue, items.length);
    const results = await Promise.all(
      items.map((item, index) =>
        (item.spec.target ?? queue.settings.target)
          ? writer.write(item, queue, index >= room).catch(asProblem)
          : MISSING_TARGET,
      ),
    );
    const outcomes = results.map((result) => (result instanceof Problem ? undefined : result.outcome));
    const unused = room - outcomes.filter((outcome, index) => index < room && outcome === "created").length;
    release(unused);

    // These were turned away untouched, so sending them again repeats no write. Repeats may have left room for some.
    const isStale = outcomes.includes("stale-queue");
    if (isStale && triesLeft === 0) throw new StoreUnavailable("the queue keeps changing");
    const goesAgain = (index: number): boolean =>
      outcomes[index] === "stale-queue" ||
      (outcomes[index] === "queue-full" && (isStale || (unused > 0 && triesLeft > 0)));
    const again = items.filter((_, index) => goesAgain(index));
    const later =
      again.length > 0 ? await this.submit(name, again, writer, queue.version + Number(isStale), triesLeft - 1) : [];
    return results.map((result, index) => {
      if (goesAgain(index)) return later.shift() as Stored | Problem;
      if (outcomes[index] === "full") return STORE_FULL;
      return outcomes[index] === "queue-full" ? queueFull(queue) : (result as Stored | Problem);
    });
  }

  /** Undefined where there is no queue, and no item that could be its first. */
  async #queueFor(name: string, items: Applicant[], minVersion: number): Promise<Queue | undefined> {
    const cached = this.#queues.peek(name, minVersion);
    // No item is refused on the word of the cache.
    if (cached && !cached.phase && (cached.settings.target || items.every(({ spec }) => spec.target))) return cached;
    const current = await this.#queues.refresh(name, { confirmed: true });
    if (items.every(({ ifVersions }) => ifVersions)) return current;
    if (current ? !current.phase : !items.some(({ spec }) => spec.target)) return current;
    const ensured = await ensureQueue(this.#store, name);
    if (ensured === "too-many") throw tooManyQueues();
    // It may be another api's, made a moment ago.
    await confirmQueues(this.#store);
    return this.#queues.remember(ensured);
  }
}

function asProblem(error: unknown): Problem {
  const problem = storeProblem(error);
  if (!problem) throw error;
  return problem;
}
