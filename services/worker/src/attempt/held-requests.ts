interface Held {
  /** On the monotonic clock. */
  untilMs: number;
  release(): void;
}

/** Attempts that were started ahead wait here, for about 50 ms at most. So one list and one timer are enough. */
export class HeldRequests {
  #held: Held[] = [];
  #timer: NodeJS.Timeout | undefined;
  #nextMs = Number.POSITIVE_INFINITY;

  until(untilMs: number): Promise<void> {
    return new Promise((release) => this.#hold({ untilMs, release }));
  }

  #hold(held: Held): void {
    this.#held.push(held);
    if (held.untilMs >= this.#nextMs) return;
    this.#nextMs = held.untilMs;
    clearTimeout(this.#timer);
    // Timers count whole milliseconds, and may fire early. Rounded down, one more follows if need be.
    this.#timer = setTimeout(() => this.#releaseDue(), Math.max(1, Math.floor(held.untilMs - performance.now())));
  }

  #releaseDue(): void {
    const [all, nowMs] = [this.#held, performance.now()];
    [this.#held, this.#nextMs] = [[], Number.POSITIVE_INFINITY];
    for (const held of all) {
      if (held.untilMs <= nowMs) held.release();
      else this.#hold(held);
    }
  }
}
