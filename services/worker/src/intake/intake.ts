import { groupOf, type Ref, type Shard, type ShardRefs, shardKey } from "@belfry/shared/model";
import { groupBy } from "@belfry/shared/platform";
import { paceOf, type Store } from "@belfry/shared/store";
import type { Flow } from "../flow/flow.ts";
import { TimingWheel } from "./timing-wheel.ts";

const MAX_REFS = 131_072;
const MAX_GAP_MS = 20;

interface Entry {
  shard: Shard;
  ref: Ref;
}

/** Holds each ref until it may start, and then offers it to the flow. One that does not fit is dropped, and its claim lapses. */
export class Intake {
  readonly #store: Store;
  readonly #flow: Flow;
  readonly #wheel: TimingWheel<Entry>;
  /** A running average. */
  #startTookMs = 0;

  constructor(store: Store, flow: Flow) {
    this.#store = store;
    this.#flow = flow;
    // Each round of starts costs system calls and an fsync. When the machine or the store is short of time, fewer and
    // larger rounds are on time where one for every millisecond would fall behind.
    const gapMs = (): number => Math.min(2 * this.#startTookMs, MAX_GAP_MS);
    this.#wheel = new TimingWheel((due) => this.#offer(due), gapMs);
  }

  accept({ shard, refs }: ShardRefs): void {
    const nowMs = this.#store.clock.nowMs();
    const aheadMs = this.#flow.mayStartAhead(shard.queue) ? paceOf(this.#store).aheadMs : 0;
    const { gridMs } = paceOf(this.#store);
    const due: Ref[] = [];
    for (const ref of refs) {
      const startsAhead = aheadMs > 0 && !ref.waitsUntilDue && groupOf(ref.id) === undefined;
      const startAtMs = startsAhead ? Math.ceil((ref.dueAtMs - aheadMs) / gridMs) * gridMs : ref.dueAtMs;
      if (startAtMs <= nowMs) due.push(ref);
      else if (this.#wheel.size < MAX_REFS) this.#wheel.add({ shard, ref }, startAtMs - nowMs);
    }
    if (due.length > 0) this.#flow.offer({ shard, refs: due });
  }

  noteStart(tookMs: number): void {
    this.#startTookMs += (tookMs - this.#startTookMs) / 32;
  }

  /** Takes out every ref, and answers their shards. */
  drain(): Shard[] {
    return this.#wheel.drain().map(({ shard }) => shard);
  }

  #offer(due: Entry[]): void {
    for (const entries of groupBy(due, ({ shard }) => shardKey(shard)).values()) {
      this.#flow.offer({ shard: (entries[0] as Entry).shard, refs: entries.map(({ ref }) => ref) });
    }
  }
}
