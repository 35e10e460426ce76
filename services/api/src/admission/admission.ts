import { Problem } from "@belfry/shared/input";
import type { Queue } from "@belfry/shared/model";
import { StoreUnavailable, type TargetGuard } from "@belfry/shared/platform";
import { confirmQueues, copyQueue, ensureQueue, lacksHeaderKey, QueueCache, type Store } from "@belfry/shared/store";
import type { Caller } from "../access/caller.ts";
import type { KeyRates } from "../access/rates.ts";
import { TOO_LATE } from "../after/waits.ts";
import { asProblem, STORE_FULL } from "../http/store-problems.ts";
import { refuseTargets } from "../tasks/draft.ts";
import { queueNotFound, tooManyQueues } from "../tasks/problems.ts";
import { type Applicant, MISSING_ENDPOINT, refusalOf } from "./fit.ts";
import { Quota, queueRoomOf, type Room } from "./quota.ts";

export interface TurnedAway {
  outcome: "stale-queue" | "unknown-queue" | "store-full" | "queue-full" | "too-late" | "no-target";
}

/** The stage after admission. */
export interface Writer<Item, Stored> {
  /** Stores one task or schedule in a queue as it was read. With `queueIsFull`, it may only repeat or replace. */
  write(item: Item, queue: Queue, queueIsFull: boolean): Promise<Stored | TurnedAway | Problem>;
  /** What `write` would answer. It stores nothing. */
  rehearse(item: Item, queue: Queue): Promise<Stored | TurnedAway | Problem>;
}

const PROBLEM_OF: Record<string, Problem | undefined> = {
  "store-full": STORE_FULL,
  "too-late": TOO_LATE,
  "no-target": MISSING_ENDPOINT,
};

type Refusals = (Problem | undefined)[];

/** Lets tasks and schedules into their queue, which it creates if need be. */
export class Admission {
  readonly #store: Store;
  readonly #queues: QueueCache;
  readonly #quota: Quota;
  readonly #guard: TargetGuard;
  readonly #rates: KeyRates;
  /** By the queue's name and version, so that requests which come together share one. */
  readonly #copying = new Map<string, Promise<void>>();

  constructor(store: Store, guard: TargetGuard, rates: KeyRates) {
    this.#guard = guard;
    this.#rates = rates;
    this.#store = store;
    this.#queues = new QueueCache(store);
    this.#quota = new Quota(store);
  }

  /** One result for each item. A fault of the store fails only the items that it touches. */
  async submit<Item extends Applicant, Stored extends { outcome: string }>(
    name: string,
    items: Item[],
    writer: Writer<Item, Stored>,
    caller: Caller,
    minVersion = 0,
    triesLeft = 10,
  ): Promise<(Stored | Problem)[]> {
    if (items.length === 0) return [];
    const { queue, refusals } = await this.#queueFor(name, items, caller, minVersion);
    if (!queue)
      return items.map((item, index) => (item.ifVersions ? queueNotFound(name) : (refusals[index] as Problem)));

    const room = await this.#quota.reserve(caller, items.length, queue);
    const results = await Promise.all(
      items.map((item, index) => refusals[index] ?? writer.write(item, queue, index >= room.count).catch(asProblem)),
    ).catch((error) => {
      room.release(room.count);
      throw error;
    });
    const outcomes = results.map((result) => (result instanceof Problem ? undefined : result.outcome));
    const adds = (outcome: string | undefined): boolean => outcome === "created" || outcome === "revived";
    const unused = room.count - outcomes.filter((outcome, index) => index < room.count && adds(outcome)).length;
    room.release(room.count - unused);

    // These were turned away untouched, so sending them again repeats no write. Repeats may have left room for some.
    const isStale = outcomes.includes("stale-queue") || outcomes.includes("unknown-queue");
    if (isStale && triesLeft === 0) throw new StoreUnavailable("the queue keeps changing");
    const goesAgain = (index: number): boolean =>
      outcomes[index] === "stale-queue" ||
      outcomes[index] === "unknown-queue" ||
      (outcomes[index] === "queue-full" && (isStale || (unused > 0 && triesLeft > 0)));
    const again = items.filter((_, index) => goesAgain(index));
    const nextVersion = outcomes.includes("unknown-queue")
      ? await this.#copyAnew(name, again, caller)
      : queue.version + Number(isStale);
    const later = await this.submit(name, again, writer, caller, nextVersion, triesLeft - 1);
    return results.map((result, index) => {
      if (goesAgain(index)) return later.shift() as Stored | Problem;
      if (outcomes[index] === "queue-full") return room.refusal as Problem;
      return PROBLEM_OF[outcomes[index] ?? ""] ?? (result as Stored | Problem);
    });
  }

  /** For a request that makes stored tasks unfinished, or makes them from a schedule. Only its caller's limits apply. */
  async roomFor(caller: Caller, wanted: number): Promise<Room> {
    const room = await this.#quota.reserve(caller, wanted);
    try {
      const { count, refusal = room.refusal } = await this.#rates.takeForItems(caller, room.count);
      return { count, refusal, release: room.release };
    } catch (error) {
      room.release(0);
      throw error;
    }
  }

  /** The same for one task. */
  async letOne<Result>(caller: Caller, add: () => Promise<Result>): Promise<Result> {
    const room = await this.#quota.reserve(caller, 1);
    if (room.refusal) throw room.refusal;
    return add().finally(() => room.release(1));
  }

  /** What `submit` would answer for each item by itself, in a queue with room. It changes nothing, and creates no queue. */
  async rehearse<Item extends Applicant, Stored extends { outcome: string }>(
    name: string,
    items: Item[],
    writer: Writer<Item, Stored>,
  ): Promise<(Stored | Problem)[]> {
    const queue = await this.#queues.refresh(name);
    const [refusals, blank] = [await this.#refusals(items, queue), { name, settings: {} } as Queue];
    const rehearsing = items.map(
      (item, index) => refusals[index] ?? writer.rehearse(item, queue ?? blank).catch(asProblem),
    );
    return (await Promise.all(rehearsing)).map((result) =>
      result instanceof Problem ? result : (PROBLEM_OF[result.outcome] ?? (result as Stored)),
    );
  }

  /**
   * A partition lacks the queue as it was remembered: the queue is new, or its change is still being copied, or Redis has
   * lost it. So it is read again, and copied as it is now. Answers its version.
   */
  async #copyAnew(name: string, items: Applicant[], caller: Caller): Promise<number> {
    const { queue } = await this.#queueFor(name, items, caller, Number.POSITIVE_INFINITY);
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

  #refusals(items: Applicant[], queue: Queue | undefined): Refusals | Promise<Refusals> {
    const [refusals, allowed] = [items.map((item) => refusalOf(item, queue)), queue?.settings.allowedTargets];
    if (!allowed) return refusals;
    return Promise.all(items.map(({ spec }, index) => refusals[index] ?? refuseTargets(this.#guard, spec, allowed)));
  }

  /** With why each item does not fit it, if so. There is none where no item could be its first. */
  async #queueFor(name: string, items: Applicant[], caller: Caller, minVersion: number) {
    const cached = this.#queues.peek(name, minVersion);
    // No item is refused on the word of the cache.
    if (cached && this.#isOpen(cached)) {
      const refusals = await this.#refusals(items, cached);
      if (!refusals.some(Boolean)) return { queue: cached, refusals };
    }
    let queue = await this.#queues.refresh(name, { confirmed: true });
    if (queue ? !this.#isOpen(queue) : items.some((item) => !item.ifVersions && !refusalOf(item))) {
      const ensured = await ensureQueue(this.#store, name, queueRoomOf(this.#store, caller));
      if (ensured === "too-many") throw tooManyQueues();
      // It may be another api's, made a moment ago.
      await confirmQueues(this.#store);
      queue = this.#queues.remember(ensured);
    }
    return { queue, refusals: await this.#refusals(items, queue) };
  }

  /** It takes tasks as it is. Otherwise a new task calls off its deletion, or has its key made. */
  #isOpen(queue: Queue): boolean {
    return !queue.phase && !lacksHeaderKey(this.#store, queue);
  }
}
