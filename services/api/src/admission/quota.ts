import { Problem } from "@belfry/shared/input";
import { limits, type Queue } from "@belfry/shared/model";
import { type ApiKey, countUnfinished, type QueueRoom, queueNames, type Store } from "@belfry/shared/store";
import { LRUCache } from "lru-cache";
import { type Caller, maySee, quotaExceeded } from "../access/caller.ts";
import type { Grant } from "../access/rates.ts";

const RECOUNT_AFTER_MS = 500;
/** A count that takes long, as over thousands of queues, is trusted for this many times as long. */
const TRUST_PER_COUNTING = 20;

interface Tally {
  counted: Promise<number>;
  untilMs: number;
  /** By this api, since it began to count, and how many of those are still on their way. */
  added: number;
  pending: number;
}

/** Room that is set aside. Tell `release` how much of it was used. */
export interface Room extends Grant {
  release(used: number): void;
}

const queueFull = ({ settings }: Queue): Problem =>
  new Problem(
    "queue_full",
    `The queue is at its maxTasks of ${settings.maxTasks} unfinished tasks and schedules. Wait for some to end, cancel some, or have the admin raise it.`,
  );

/** For a request that cannot say beforehand how many tasks it adds. */
export async function refuseIfFull(store: Store, queue: Queue): Promise<void> {
  const { maxTasks } = queue.settings;
  if (maxTasks !== undefined && (await countUnfinished(store, [queue.name])) >= maxTasks) throw queueFull(queue);
}

async function queuesOf(store: Store, key: ApiKey): Promise<string[]> {
  const prefixes = new Set(key.queues.map((pattern) => pattern.split("*", 1)[0]));
  const lists = await Promise.all([...prefixes].map((prefix) => queueNames(store, undefined, limits.queues, prefix)));
  return [...new Set(lists.flat())].filter((name) => maySee(key, name));
}

export function queueRoomOf(store: Store, caller: Caller): QueueRoom | undefined {
  const most = caller === "admin" ? undefined : caller.quota?.queues;
  if (most === undefined) return undefined;
  return async () => {
    const room = most - (await queuesOf(store, caller as ApiKey)).length;
    if (room > 0) return room;
    throw quotaExceeded("queues", `${most} queues, and this would be a new one. Use one that exists, or delete one.`);
  };
}

/** Holds queues to their `maxTasks` and keys to their `tasks`, by a recent count and what this api has added since. */
export class Quota {
  readonly #store: Store;
  readonly #tallies = new LRUCache<string, Tally>({ max: limits.queues + limits.apiKeys });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Sets aside room for up to `wanted`, within the caller's quota and that of the queue, if one is given. */
  async reserve(caller: Caller, wanted: number, queue?: Queue): Promise<Room> {
    const [key, maxTasks] = [caller === "admin" ? undefined : caller, queue?.settings.maxTasks];
    const tasks = key?.quota?.tasks;
    let room: Room = { count: wanted, release: () => undefined };
    if (key && tasks !== undefined) {
      const refusal = () =>
        quotaExceeded("tasks", `${tasks} unfinished tasks and schedules. Wait for some to end, or cancel some.`);
      room = await this.#narrow(room, `key ${key.id}`, tasks, () => queuesOf(this.#store, key), refusal);
    }
    if (!queue || maxTasks === undefined) return room;
    return this.#narrow(
      room,
      queue.name,
      maxTasks,
      async () => [queue.name],
      () => queueFull(queue),
    );
  }

  async #narrow(outer: Room, name: string, most: number, queues: () => Promise<string[]>, refusal: () => Problem) {
    const tally = this.#tallyOf(name, queues);
    const counted = await tally.counted.catch((error) => {
      outer.release(0);
      throw error;
    });
    const count = Math.max(0, Math.min(outer.count, most - counted - tally.added));
    tally.added += count;
    tally.pending += count;
    function release(used: number): void {
      tally.added -= count - used;
      tally.pending -= count;
      outer.release(used);
    }
    return { count, refusal: count < outer.count ? refusal() : outer.refusal, release };
  }

  #tallyOf(name: string, queues: () => Promise<string[]>): Tally {
    const [tally, beganAtMs] = [this.#tallies.get(name) ?? ({ untilMs: -1, pending: 0 } as Tally), performance.now()];
    if (beganAtMs <= tally.untilMs) return tally;
    this.#tallies.set(name, Object.assign(tally, { untilMs: Number.POSITIVE_INFINITY, added: tally.pending }));
    tally.counted = queues().then((names) => countUnfinished(this.#store, names));
    const trustMs = (): number => Math.max(RECOUNT_AFTER_MS, TRUST_PER_COUNTING * (performance.now() - beganAtMs));
    tally.counted.then(trustMs, () => 0).then((forMs) => Object.assign(tally, { untilMs: beganAtMs + forMs }));
    return tally;
  }
}
