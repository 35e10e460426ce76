import { Problem } from "@belfry/shared/input";
import { limits, type Queue } from "@belfry/shared/model";
import { countTasks, type Store } from "@belfry/shared/store";
import { LRUCache } from "lru-cache";

const RECOUNT_AFTER_MS = 500;

interface RecentCount {
  counted: Promise<number>;
  /** By this api, since it counted. */
  added: number;
}

export const queueFull = ({ settings }: Queue): Problem =>
  new Problem(
    "queue_full",
    `The queue is at its maxTasks of ${settings.maxTasks} unfinished tasks and schedules. Wait for some to end, cancel some, or have the admin raise it.`,
  );

async function countUnfinished(store: Store, name: string): Promise<number> {
  const { counts, schedules } = await countTasks(store, name);
  return counts.scheduled + counts.running + schedules;
}

/** For a request that cannot say beforehand how many tasks it adds. */
export async function refuseIfFull(store: Store, queue: Queue): Promise<void> {
  const { maxTasks } = queue.settings;
  if (maxTasks !== undefined && (await countUnfinished(store, queue.name)) >= maxTasks) throw queueFull(queue);
}

/** Holds queues to their `maxTasks`, by a recent count and what this api has added since. */
export class Quota {
  readonly #store: Store;
  readonly #counts = new LRUCache<string, RecentCount>({
    max: limits.queues,
    ttl: RECOUNT_AFTER_MS,
    ttlResolution: 0,
    memoMethod: (name) => ({ counted: countUnfinished(this.#store, name), added: 0 }),
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Sets aside room for up to `wanted`. `release` gives back what turned out to add nothing. */
  async reserve({ name, settings }: Queue, wanted: number): Promise<{ room: number; release(count: number): void }> {
    if (settings.maxTasks === undefined) return { room: wanted, release: () => undefined };
    const recent = this.#counts.memo(name);
    const counted = await recent.counted;
    const room = Math.max(0, Math.min(wanted, settings.maxTasks - counted - recent.added));
    recent.added += room;
    return {
      room,
      release(count) {
        recent.added -= count;
      },
    };
  }
}
