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

const priorityOf = (ref: Ref): number => ref.priority ?? DEFAULT_PRIORITY;
const isInUse = ({ backlog, lines }: Tier): boolean => backlog.size + lines.size > 0;

/** What waits in one lane, by priority: refs, and lines in the store. */
export class Tiers {
  refs = 0;
  lines = 0;
  /** The most urgent first. */
  readonly #tiers: Tier[] = [];

  /** Of its refs. Infinity where it has none. */
  get oldestMs(): number {
    return this.#tiers.reduce(
      (oldestMs, { backlog }) => Math.min(oldestMs, backlog.oldestMs),
      Number.POSITIVE_INFINITY,
    );
  }

  get mostUrgent(): Tier | undefined {
    return this.#tiers.find(isInUse);
  }

  /** Keeps at most `room` of them, and `most` in a tier. Answers how many. */
  add(partition: number, refs: Ref[], room: number, most: number): number {
    const before = this.refs;
    const isMixed = refs.some((ref) => ref.priority !== refs[0]?.priority);
    for (const some of isMixed ? groupBy(refs, priorityOf).values() : [refs]) {
      const { backlog } = this.#tierOf(some[0] ? priorityOf(some[0]) : DEFAULT_PRIORITY);
      this.refs += backlog.add(partition, some, Math.min(room - this.refs + before, most - backlog.size));
    }
    return this.refs - before;
  }

  /** Answers 1 if it is new, and otherwise 0. */
  addLine(partition: number, priority: number): number {
    const { lines } = this.#tierOf(priority);
    const added = lines.has(partition) ? 0 : 1;
    lines.add(partition);
    this.lines += added;
    return added;
  }

  /** The partition whose line is next, if it is not the refs' turn. The start says whether that line goes on. */
  takeLine(): number | undefined {
    const tier = this.mostUrgent as Tier;
    tier.servedLineLast = tier.lines.size > 0 && !(tier.servedLineLast && tier.backlog.size > 0);
    if (!tier.servedLineLast) return undefined;
    const [partition] = tier.lines;
    this.lines -= Number(tier.lines.delete(partition as number));
    return partition;
  }

  /** Up to `most` of one partition's most urgent refs. There must be some. */
  takeRefs(most: number, isOrdered: boolean): Taken {
    const { backlog } = this.#tiers.find((tier) => tier.backlog.size > 0) as Tier;
    const taken = isOrdered ? backlog.takeOldest(most) : backlog.takeInTurn(most);
    this.refs -= taken.refs.length;
    return taken;
  }

  takeAllRefs(): Taken[] {
    this.refs = 0;
    return this.#tiers.flatMap(({ backlog }) => backlog.takeAll());
  }

  /** Answers their partitions. */
  forgetLines(): number[] {
    const partitions = this.#tiers.flatMap(({ lines }) => [...lines]);
    for (const { lines } of this.#tiers) lines.clear();
    this.lines = 0;
    return partitions;
  }

  #tierOf(priority: number): Tier {
    const known = this.#tiers.find((tier) => tier.priority === priority);
    if (known) return known;
    const tier = { priority, backlog: new Backlog(), lines: new Set<number>(), servedLineLast: false };
    if (this.#tiers.push(tier) > 1) this.#tiers.sort((a, b) => a.priority - b.priority);
    return tier;
  }
}
