import { SCRIPT_TASKS } from "@belfry/shared/store";

/** Tasks that came due within this time of each other count as equally old, so that one call can take many. */
const SAME_AGE_MS = 1000;

export interface Round {
  dueByMs: number;
  shares: { partition: number; count: number }[];
}

/** What an api knows of when each shard of a pull queue has its next task. A time may be too early, and is never too late. */
export class DueShards {
  readonly #dueMs: number[];
  /** Those that had more to give than they were last asked for. */
  readonly #deep = new Set<number>();

  constructor(partitions: number) {
    this.#dueMs = new Array(partitions).fill(Number.POSITIVE_INFINITY);
  }

  get firstDueMs(): number {
    return Math.min(...this.#dueMs);
  }

  countDue(nowMs: number): number {
    return this.#dueMs.filter((atMs) => atMs <= nowMs).length;
  }

  /** It only lowers a time, because news from a script and from a message may arrive in either order. */
  hear(partition: number, atMs: number): void {
    this.#dueMs[partition] = Math.min(this.#dueMs[partition] as number, atMs);
  }

  forget(): void {
    this.#dueMs.fill(Number.POSITIVE_INFINITY);
  }

  noteDepth(partition: number, isDeep: boolean): void {
    if (isDeep) this.#deep.add(partition);
    else this.#deep.delete(partition);
  }

  /**
   * Shares `count` among the shards with the oldest tasks, but those in `spent`. It forgets their times, so the caller must
   * tell it what each answers. Where they are not `inOrder`, any due task will do.
   */
  plan(count: number, nowMs: number, spent: Set<number>, inOrder: boolean): Round {
    const due = this.#dueMs
      .flatMap((atMs, partition) => (atMs <= nowMs && !spent.has(partition) ? { atMs, partition } : []))
      .sort((a, b) => a.atMs - b.atMs);
    const dueByMs = Math.ceil((inOrder && due[0] ? due[0].atMs : nowMs) + SAME_AGE_MS);
    const oldest = due.filter(({ atMs }) => atMs <= dueByMs);
    const shares: Round["shares"] = [];
    let left = count;
    for (const { partition } of oldest) {
      // A script's cost is mostly for each shard, so a backlog is taken from few at a time.
      const share = Math.min(left, SCRIPT_TASKS, this.#deep.has(partition) ? left : Math.ceil(count / oldest.length));
      if (share === 0) break;
      left -= share;
      shares.push({ partition, count: share });
      this.#dueMs[partition] = Number.POSITIVE_INFINITY;
    }
    return { dueByMs, shares };
  }
}
