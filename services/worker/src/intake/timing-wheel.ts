const SLOTS = 1024;

/** Holds items for up to a second, in one slot a millisecond, behind a single timer. It runs on the monotonic clock. */
export class TimingWheel<Item> {
  readonly #slots = Array.from({ length: SLOTS }, (): { tick: number; item: Item }[] => []);
  readonly #fire: (items: Item[]) => void;
  readonly #gapMs: () => number;
  #size = 0;
  #firedTick = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;
  /** No item has an earlier tick. */
  #nextTick = Number.POSITIVE_INFINITY;

  /** A lone item fires on its millisecond. Within `gapMs` of the last firing, items gather for the next. */
  constructor(fire: (items: Item[]) => void, gapMs: () => number) {
    this.#fire = fire;
    this.#gapMs = gapMs;
  }

  get size(): number {
    return this.#size;
  }

  /** False, and not held, if the wait is beyond the wheel. */
  add(item: Item, waitMs: number): boolean {
    if (waitMs >= SLOTS) return false;
    const tick = Math.ceil(performance.now() + waitMs);
    this.#slots[tick % SLOTS]?.push({ tick, item });
    this.#size++;
    if (tick < this.#nextTick) this.#arm(tick);
    return true;
  }

  /** Takes everything out, unfired. */
  drain(): Item[] {
    clearTimeout(this.#timer);
    this.#nextTick = Number.POSITIVE_INFINITY;
    this.#size = 0;
    return this.#slots.flatMap((slot) => slot.splice(0).map(({ item }) => item));
  }

  #arm(tick: number): void {
    clearTimeout(this.#timer);
    this.#nextTick = tick;
    this.#timer = setTimeout(
      () => this.#turn(),
      Math.max(1, Math.ceil(Math.max(tick, this.#firedTick + this.#gapMs()) - performance.now())),
    );
  }

  #turn(): void {
    const nowTick = Math.floor(performance.now());
    const due: Item[] = [];
    // After a stall, a slot can also hold items of the next revolution.
    for (let tick = this.#nextTick; tick <= Math.min(nowTick, this.#nextTick + SLOTS - 1); tick++) {
      const slot = this.#slots[tick % SLOTS] ?? [];
      for (const entry of slot.splice(0)) {
        if (entry.tick <= nowTick) due.push(entry.item);
        else slot.push(entry);
      }
    }
    this.#size -= due.length;
    if (due.length > 0) this.#firedTick = nowTick;
    this.#nextTick = Number.POSITIVE_INFINITY;
    if (this.#size > 0) {
      let tick = nowTick + 1;
      while (this.#slots[tick % SLOTS]?.length === 0) tick++;
      this.#arm(tick);
    }
    if (due.length > 0) this.#fire(due);
  }
}
