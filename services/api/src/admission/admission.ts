import { badField, Problem, refuseTimeout } from "@belfry/shared/input";
import type { Queue, Spec } from "@belfry/shared/model";
import { StoreUnavailable } from "@belfry/shared/platform";
import { confirmQueues, copyQueue, ensureQueue, lacksHeaderKey, QueueCache, type Store } from "@belfry/shared/store";
import { TOO_LATE } from "../after/waits.ts";
import { asProblem, STORE_FULL } from "../http/store-problems.ts";
import { queueNotFound, tooManyQueues } from "../tasks/problems.ts";
import { Quota, queueFull } from "./quota.ts";

export interface TurnedAway {
  outcome: "stale-queue" | "unknown-queue" | "store-full" | "queue-full" | "too-late";
}

/** The stage after admission. */
export interface Writer<Item, Stored> {
  /** Stores one task or schedule in a queue as it was read. With `queueIsFull`, it may only repeat or replace. */
  write(item: Item, queue: Queue, queueIsFull: boolean): Promise<Stored | TurnedAway | Problem>;
  /** What `write` would answer. It stores nothing. */
  rehearse(item: Item, queue: string): Promise<Stored | Problem>;
}

interface Applicant {
  spec: Spec;
  /** With these it can only replace, so it brings no queue into being. */
  ifVersions?: string[];
}

const MISSING_TARGET = badField(
  "target",
  'is required, because the queue has none; add {"target": {"url": "https://…"}} here or to the queue, or give the queue "pull": true',
);

const NEEDLESS_TARGET = badField("target", "cannot be given in a pull queue, which delivers nothing; leave it out");

const TOPIC_IN_BUNDLES = badField("target.topic", "cannot be given in a queue that bundles; use another queue");

const BLANK = { settings: {} };

function refusalOf({ spec }: Applicant, { settings }: Pick<Queue, "settings">): Problem | undefined {
  if (settings.pull) return spec.target && NEEDLESS_TARGET;
  if (settings.bundle && spec.target && "topic" in spec.target) return TOPIC_IN_BUNDLES;
  return (spec.target ?? settings.target) ? refuseTimeout(spec.timeout, false) : MISSING_TARGET;
}

/** Lets tasks and schedules into their queue, which it creates if need be. */
export class Admission {
  readonly #store: Store;
  readonly #queues: QueueCache;
  readonly #quota: Quota;
  /** By the queue's name and version, so that requests which come together share one. */
  readonly #copying = new Map<string, Promise<void>>();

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
    if (!queue)
      return items.map((item) => (item.ifVersions ? queueNotFound(name) : (refusalOf(item, BLANK) as Problem)));
    const { room, release } = await this.#quota.reserve(queue, items.length);
    const results = await Promise.all(
      items.map((item, index) => refusalOf(item, queue) ?? writer.write(item, queue, index >= room).catch(asProblem)),
    );
    const outcomes = results.map((result) => (result instanceof Problem ? undefined : result.outcome));
    const unused = room - outcomes.filter((outcome, index) => index < room && outcome === "created").length;
    release(unused);

    // These were turned away untouched, so sending them again repeats no write. Repeats may have left room for some.
    const isStale = outcomes.includes("stale-queue") || outcomes.includes("unknown-queue");
    if (isStale && triesLeft === 0) throw new StoreUnavailable("the queue keeps changing");
    const goesAgain = (index: number): boolean =>
      outcomes[index] === "stale-queue" ||
      outcomes[index] === "unknown-queue" ||
      (outcomes[index] === "queue-full" && (isStale || (unused > 0 && triesLeft > 0)));
    const again = items.filter((_, index) => goesAgain(index));
    const nextVersion = outcomes.includes("unknown-queue")
      ? await this.#copyAnew(name, again)
      : queue.version + Number(isStale);
    const later = await this.submit(name, again, writer, nextVersion, triesLeft - 1);
    return results.map((result, index) => {
      if (goesAgain(index)) return later.shift() as Stored | Problem;
      if (outcomes[index] === "store-full") return STORE_FULL;
      if (outcomes[index] === "too-late") return TOO_LATE;
      return outcomes[index] === "queue-full" ? queueFull(queue) : (result as Stored | Problem);
    });
  }

  /** What `submit` would answer for each item by itself, in a queue with room. It changes nothing, and creates no queue. */
  async rehearse<Item extends Applicant, Stored extends { outcome: string }>(
    name: string,
    items: Item[],
    writer: Writer<Item, Stored>,
  ): Promise<(Stored | Problem)[]> {
    const queue = (await this.#queues.refresh(name)) ?? BLANK;
    return Promise.all(items.map((item) => refusalOf(item, queue) ?? writer.rehearse(item, name).catch(asProblem)));
  }

  /**
   * A partition lacks the queue as it was remembered: the queue is new, or its change is still being copied, or Redis has
   * lost it. So it is read again, and copied as it is now. Answers its version.
   */
  async #copyAnew(name: string, items: Applicant[]): Promise<number> {
    const queue = await this.#queueFor(name, items, Number.POSITIVE_INFINITY);
    if (!queue) return 0;
    const key = `${name} ${queue.version}`;
    if (!this.#copying.has(key))
      this.#copying.set(
        key,
        copyQueue(this.#store, queue).finally(() => this.#copying.delete(key)),
      );
    await this.#copying.get(key);
    return queue.version;
  }

  /** Undefined where there is no queue, and no item that could be its first. */
  async #queueFor(name: string, items: Applicant[], minVersion: number): Promise<Queue | undefined> {
    const cached = this.#queues.peek(name, minVersion);
    // No item is refused on the word of the cache.
    if (cached && this.#isOpen(cached) && !items.some((item) => refusalOf(item, cached))) return cached;
    const current = await this.#queues.refresh(name, { confirmed: true });
    const mayCreate = items.some((item) => !item.ifVersions && !refusalOf(item, BLANK));
    if (current ? this.#isOpen(current) : !mayCreate) return current;
    const ensured = await ensureQueue(this.#store, name);
    if (ensured === "too-many") throw tooManyQueues();
    // It may be another api's, made a moment ago.
    await confirmQueues(this.#store);
    return this.#queues.remember(ensured);
  }

  /** It takes tasks as it is. Otherwise a new task calls off its deletion, or has its key made. */
  #isOpen(queue: Queue): boolean {
    return !queue.phase && !lacksHeaderKey(this.#store, queue);
  }
}
