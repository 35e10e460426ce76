import type { Ref } from "@belfry/shared/model";

const keyOf = (ref: Ref): string => ref.version + ref.id;

export interface Taken {
  partition: number;
  refs: Ref[];
}

/** One lane's waiting refs, free of duplicates. They leave a partition at a time, since one script serves one. */
export class Backlog {
  /** Each in due order. The partition whose turn it is comes first. */
  readonly #partitions = new Map<number, Ref[]>();
  readonly #keys = new Set<string>();

  get size(): number {
    return this.#keys.size;
  }

  /** Infinity when it is empty. */
  get oldestMs(): number {
    return this.#oldestTwo().firstMs;
  }

  /** Keeps at most `room` of them, and answers how many. */
  add(partition: number, refs: Ref[], room: number): number {
    const waiting = this.#partitions.get(partition) ?? [];
    const before = waiting.length;
    let isInOrder = true;
    for (const ref of refs) {
      if (waiting.length - before >= room) break;
      if (this.#keys.size === this.#keys.add(keyOf(ref)).size) continue;
      isInOrder &&= ref.dueAtMs >= (waiting.at(-1)?.dueAtMs ?? 0);
      waiting.push(ref);
    }
    if (!isInOrder) waiting.sort((a, b) => a.dueAtMs - b.dueAtMs);
    if (waiting.length > 0) this.#partitions.set(partition, waiting);
    return waiting.length - before;
  }

  takeInTurn(most: number): Taken {
    return this.#take(this.#partitions.keys().next().value as number, most);
  }

  /** From the partition with the oldest ref: those that no other partition has an older one than, or its even share. */
  takeOldest(most: number): Taken {
    const { partition, secondMs } = this.#oldestTwo();
    const firstLater = this.#partitions.get(partition)?.findIndex(({ dueAtMs }) => dueAtMs > secondMs) ?? -1;
    const evenShare = Math.ceil(most / this.#partitions.size);
    return this.#take(partition, firstLater < 0 ? most : Math.min(most, Math.max(firstLater, evenShare)));
  }

  takeAll(): Taken[] {
    return [...this.#partitions.keys()].map((partition) => this.#take(partition, Number.POSITIVE_INFINITY));
  }

  #take(partition: number, most: number): Taken {
    const waiting = this.#partitions.get(partition) ?? [];
    const refs = waiting.splice(0, most);
    for (const ref of refs) this.#keys.delete(keyOf(ref));
    this.#partitions.delete(partition);
    if (waiting.length > 0) this.#partitions.set(partition, waiting);
    return { partition, refs };
  }

  /** The due times of the two oldest partitions' first refs, and the older partition. */
  #oldestTwo(): { partition: number; firstMs: number; secondMs: number } {
    const oldest = { partition: 0, firstMs: Number.POSITIVE_INFINITY, secondMs: Number.POSITIVE_INFINITY };
    for (const [partition, refs] of this.#partitions) {
      const { dueAtMs } = refs[0] as Ref;
      oldest.secondMs = Math.min(oldest.secondMs, Math.max(dueAtMs, oldest.firstMs));
      if (dueAtMs < oldest.firstMs) Object.assign(oldest, { partition, firstMs: dueAtMs });
    }
    return oldest;
  }
}
