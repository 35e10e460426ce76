import { limits, type Queue } from "@belfry/shared/model";
import { LRUCache } from "lru-cache";
import type { Store } from "../../runtime/index.ts";
import { confirmQueues, readQueue } from "./document.ts";

const MAX_AGE_MS = 60_000;

/** Queue documents for the hot paths. It may be behind: `create` and `start` say when, by version. */
export class QueueCache {
  readonly #store: Store;
  readonly #queues = new LRUCache<string, Queue>({ max: limits.queues, ttl: MAX_AGE_MS, ttlResolution: 0 });
  #losses = 0;

  constructor(store: Store) {
    this.#store = store;
  }

  peek(name: string, minVersion = 0): Queue | undefined {
    if (this.#losses !== this.#store.losses) this.#queues.clear();
    this.#losses = this.#store.losses;
    const queue = this.#queues.get(name);
    return queue && queue.version >= minVersion ? queue : undefined;
  }

  /** With `confirmed`, the document cannot be lost in a failover afterwards. */
  async refresh(name: string, { confirmed = false } = {}): Promise<Queue | undefined> {
    const queue = await readQueue(this.#store, name);
    if (queue && confirmed) await confirmQueues(this.#store);
    this.#queues.delete(name);
    return queue && queue.phase !== "deleting" ? this.remember(queue) : undefined;
  }

  remember(queue: Queue): Queue {
    this.#queues.set(queue.name, queue);
    return queue;
  }
}
