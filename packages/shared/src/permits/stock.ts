import type { Grant } from "@belfry/shared/store";

/** Leave to start one attempt. Times are on the monotonic clock. */
export interface Start {
  grant: Grant;
  fromMs: number;
  /** It is given back then, well before the store would refuse it. */
  untilMs: number;
}

/** The starts that a holder was granted and has not used yet, in the order of their times. */
export class Stock {
  readonly #starts: Start[] = [];
  readonly #onReady: () => void;
  #timer: NodeJS.Timeout | undefined;

  /** `onReady` is called when there are starts whose time has come. */
  constructor(onReady: () => void) {
    this.#onReady = onReady;
  }

  get size(): number {
    return this.#starts.length;
  }

  get first(): Start | undefined {
    return this.#starts[0];
  }

  get ready(): number {
    const nowMs = performance.now();
    const firstLater = this.#starts.findIndex(({ fromMs }) => fromMs > nowMs);
    return firstLater < 0 ? this.size : firstLater;
  }

  add(starts: Start[]): void {
    for (const start of starts) this.#starts.push(start);
    if (starts.length > 0) this.#announce();
  }

  take(count: number): Start[] {
    return this.#starts.splice(0, count);
  }

  /** Takes out those that are too old, and of the rest the latest, until `most` are left. */
  trim(most: number): Start[] {
    const nowMs = performance.now();
    const old = this.take(this.#starts.findLastIndex(({ untilMs }) => untilMs <= nowMs) + 1);
    return [...old, ...this.#starts.splice(Math.max(0, most))];
  }

  #announce(): void {
    clearTimeout(this.#timer);
    const { ready } = this;
    const next = this.#starts[ready];
    if (next) this.#timer = setTimeout(() => this.#announce(), Math.ceil(next.fromMs - performance.now())).unref();
    if (ready > 0) this.#onReady();
  }
}
