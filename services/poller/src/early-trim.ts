import { DAY_MS, isSideQueue, MINUTE_MS } from "@belfry/shared/model";
import type { Log } from "@belfry/shared/platform";
import { readTimers, type Store, trim, usageOfNode } from "@belfry/shared/store";

const NEARLY_FULL = 0.9;
const QUEUES_PER_STEP = 16;
const FIRST_AGE_MS = 32 * DAY_MS;
/** A client may repeat a create for this long, and must find its task. */
const LAST_AGE_MS = 10 * MINUTE_MS;
const REST_PER_QUEUE_MS = 250;

/**
 * Where Redis is close to full, erases succeeded, cancelled and expired tasks before their retention ends, to make room for new
 * ones. Oldest first: a partition's queues are walked with a minimum age, which halves after a walk that found nothing.
 */
export class EarlyTrim {
  readonly #store: Store;
  readonly #log: Log;
  readonly #count: (erased: number) => void;
  readonly #walks = new Map<number, { ageMs: number; skip: number; erased: number; restUntilMs: number }>();
  #erased = 0;
  /** When Redis was last seen nearly full, until that has been reported as over. */
  #crowdedAtMs: number | undefined;

  constructor(store: Store, log: Log, count: (erased: number) => void) {
    this.#count = count;
    this.#store = store;
    this.#log = log;
  }

  /** One bounded step in each of the partitions whose node is nearly full. Answers whether the next should follow soon. */
  async step(partitions: number[]): Promise<boolean> {
    const { redis, keys } = this.#store;
    // There the room comes back only with a later compaction, so this would erase them all and gain nothing.
    if (redis.isOnDisk) return false;
    const byKey = new Map(partitions.map((partition) => [keys.ofPartition(partition, "timers"), partition]));
    const crowded: number[] = [];
    for (const ofNode of redis.groupByNode([...byKey.keys()])) {
      const { usedBytes, limitBytes } = await usageOfNode(this.#store, ofNode[0] as string);
      if (limitBytes > 0 && usedBytes > NEARLY_FULL * limitBytes)
        crowded.push(...ofNode.map((key) => byKey.get(key) as number));
    }
    for (const partition of this.#walks.keys()) if (!crowded.includes(partition)) this.#walks.delete(partition);
    const hasMore = await Promise.all(crowded.map((partition) => this.#walkOn(partition)));

    this.#report(crowded.length > 0);
    return hasMore.includes(true);
  }

  /** Trimming keeps Redis hovering at the mark, so one episode lasts until it has been below for a minute. */
  #report(isCrowded: boolean): void {
    if (isCrowded && this.#crowdedAtMs === undefined) {
      this.#log.warn(
        "Redis is above 90% of maxmemory: succeeded, cancelled and expired tasks are erased early, and at 100% new ones are refused. Raise maxmemory, or shorten retention.",
      );
    }
    if (isCrowded) this.#crowdedAtMs = performance.now();
    if (this.#crowdedAtMs === undefined || performance.now() - this.#crowdedAtMs < MINUTE_MS) return;
    this.#log.info({ erased: this.#erased }, "Redis has had room again for a minute");
    this.#crowdedAtMs = undefined;
    this.#erased = 0;
  }

  async #walkOn(partition: number): Promise<boolean> {
    const store = this.#store;
    const walk = this.#walks.get(partition) ?? { ageMs: FIRST_AGE_MS, skip: 0, erased: 0, restUntilMs: 0 };
    this.#walks.set(partition, walk);
    if (performance.now() < walk.restUntilMs) return false;
    const timers = await readTimers(store, partition, QUEUES_PER_STEP, walk.skip);
    for (const { queue } of timers.filter(({ name }) => !isSideQueue(name))) {
      const erased = await trim(store, { queue, partition }, { earlyAfterMs: Math.ceil(walk.ageMs) });
      walk.erased += erased;
      this.#erased += erased;
      this.#count(erased);
    }
    walk.skip += timers.length;
    if (timers.length === QUEUES_PER_STEP) return true;

    const isSpent = walk.erased === 0 && walk.ageMs === LAST_AGE_MS;
    // A Redis that is full of waiting tasks stays so, and the more queues a walk visits, the rarer it must be.
    if (isSpent) walk.restUntilMs = performance.now() + REST_PER_QUEUE_MS * walk.skip;
    if (walk.erased === 0) walk.ageMs = Math.max(LAST_AGE_MS, walk.ageMs / 2);
    walk.skip = 0;
    walk.erased = 0;
    return !isSpent;
  }
}
