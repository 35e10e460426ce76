import { DEFAULT_PRIORITY, type Ref } from "@belfry/shared/model";
import { groupBy } from "@belfry/shared/platform";
import { Backlog, type Taken } from "./backlog.ts";

interface Tier {
  priority: number;
  backlog: Backlog;
  /** The partitions in which the host has parked tasks. The one whose turn it is comes first. */
  lines: Set<number>;
  servedLineLast: boolean;
}

/** What waits in one lane, by priority: refs, and lines in the store. */
export class Tiers {
  /** The most urgent first. None is empty. */
  #tiers: Tier[] = [];

  get refs(): number {
    return this.#tiers.reduce((sum, { backlog }) => sum + backlog.size, 0);
  }

  get hasLines(): boolean {
    return this.#tiers.some(({ lines }) => lines.size > 0);
  }

  /** Of its refs. Infinity where it has none. */
  get oldestMs(): number {
    return Math.min(...this.#tiers.map(({ backlog }) => backlog.oldestMs));
  }

  get mostUrgent(): Readonly<Tier> | undefined {
    return this.#tiers[0];
  }

  /** Keeps at most `room` of them, and `most` in a tier. Answers how many. */
  add(partition: number, refs: Ref[], room: number, most: number): number {
    let added = 0;
    for (const [priority, some] of groupBy(refs, (ref) => ref.priority ?? DEFAULT_PRIORITY)) {
      const { backlog } = this.#tierOf(priority);
      added += backlog.add(partition, some, Math.min(room - added, most - backlog.size));
    }
    this.#dropEmpty();
    return added;
  }

  /** Answers 1 if it is new, and otherwise 0. */
  addLine(partition: number, priority: number): number {
    const { lines } = this.#tierOf(priority);
    return -lines.size + lines.add(partition).size;
  }

  /** The partition whose line is next, if it is not the refs' turn. The start says whether that line goes on. */
  takeLine(): number | undefined {
    const tier = this.#tiers[0] as Tier;
    const [partition] = tier.servedLineLast && tier.backlog.size > 0 ? [] : tier.lines;
    tier.servedLineLast = partition !== undefined;
    if (partition !== undefined) tier.lines.delete(partition);
    this.#dropEmpty();
    return partition;
  }

  /** Up to `most` of one partition's most urgent refs. There must be some. */
  takeRefs(most: number, isOrdered: boolean): Taken {
    const { backlog } = this.#tiers.find((tier) => tier.backlog.size > 0) as Tier;
    const taken = isOrdered ? backlog.takeOldest(most) : backlog.takeInTurn(most);
    this.#dropEmpty();
    return taken;
  }

  takeAllRefs(): Taken[] {
    const taken = this.#tiers.flatMap(({ backlog }) => backlog.takeAll());
    this.#dropEmpty();
    return taken;
  }

  /** Answers their partitions. */
  forgetLines(): number[] {
    const partitions = this.#tiers.flatMap(({ lines }) => [...lines]);
    for (const { lines } of this.#tiers) lines.clear();
    this.#dropEmpty();
    return partitions;
  }

  #tierOf(priority: number): Tier {
    const known = this.#tiers.find((tier) => tier.priority === priority);
    if (known) return known;
    const tier = { priority, backlog: new Backlog(), lines: new Set<number>(), servedLineLast: false };
    this.#tiers = [...this.#tiers, tier].sort((a, b) => a.priority - b.priority);
    return tier;
  }

  #dropEmpty(): void {
    this.#tiers = this.#tiers.filter(({ backlog, lines }) => backlog.size + lines.size > 0);
  }
}
