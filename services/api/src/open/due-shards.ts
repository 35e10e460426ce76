import { SCRIPT_TASKS } from "@belfry/shared/store";

/** Tasks that came due within this time of each other count as equally old, so that one call can take many. */
const SAME_AGE_MS = 1000;

/** One shard's tasks of one priority. */
export interface Source {
  partition: number;
  priority: number;
}

interface Known extends Source {
  atMs: number;
  /** It had more to give than it was last asked for. */
  isDeep: boolean;
}

export interface Round {
  dueByMs: number;
  shares: { source: Source; count: number }[];
}

/** What an api knows of when each source of a pull queue has its next task. A time may be too early, and is never too late. */
export class DueShards {
  readonly #known = new Map<string, Known>();

  get firstDueMs(): number {
    let firstMs = Number.POSITIVE_INFINITY;
    for (const { atMs } of this.#known.values()) firstMs = Math.min(firstMs, atMs);
    return firstMs;
  }

  firstDue(nowMs: number): Readonly<Known> | undefined {
    return this.#due(nowMs)[0];
  }

  countDue(nowMs: number): number {
    return this.#due(nowMs).length;
  }

  /** It only lowers a time, because news from a script and from a message may arrive in either order. */
  hear(source: Source, atMs: number): void {
    const known = this.#knownOf(source);
    known.atMs = Math.min(known.atMs, atMs);
  }

  forget(): void {
    this.#known.clear();
  }

  noteDepth(source: Source, isDeep: boolean): void {
    this.#knownOf(source).isDeep = isDeep;
  }

  /**
   * Shares `count` among the sources with the most urgent and oldest tasks, but those in `spent`. It forgets their times, so the
   * caller must tell it what each answers. Where they are not `inOrder`, any due task of that priority will do.
   */
  plan(count: number, nowMs: number, spent: Set<Source>, inOrder: boolean): Round {
    const due = this.#due(nowMs).filter((source) => !spent.has(source));
    const dueByMs = Math.ceil((inOrder && due[0] ? due[0].atMs : nowMs) + SAME_AGE_MS);
    const oldest = due.filter(({ priority, atMs }) => priority === due[0]?.priority && atMs <= dueByMs);
    const shares: Round["shares"] = [];
    let left = count;
    for (const source of oldest) {
      // A script's cost is mostly for each shard, so a backlog is taken from few at a time.
      const share = Math.min(left, SCRIPT_TASKS, source.isDeep ? left : Math.ceil(count / oldest.length));
      if (share === 0) break;
      left -= share;
      shares.push({ source, count: share });
      source.atMs = Number.POSITIVE_INFINITY;
    }
    return { dueByMs, shares };
  }

  #due(nowMs: number): Known[] {
    const due = [...this.#known.values()].filter(({ atMs }) => atMs <= nowMs);
    return due.sort((a, b) => a.priority - b.priority || a.atMs - b.atMs);
  }

  #knownOf({ partition, priority }: Source): Known {
    const key = `${partition} ${priority}`;
    const known = this.#known.get(key) ?? { partition, priority, atMs: Number.POSITIVE_INFINITY, isDeep: false };
    this.#known.set(key, known);
    return known;
  }
}
