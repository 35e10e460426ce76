import { limits, MINUTE_MS, type Queue } from "@belfry/shared/model";
import { Alarm } from "@belfry/shared/platform";
import type { StoreClock } from "@belfry/shared/store";
import { type Begun, CLOCK_LAG_MS, type Supply } from "./supply.ts";

/** This outlasts its last take by so long, so that the next one need not read the due times again. */
const LINGER_MS = 30_000;

export interface Wish {
  max: number;
  waitMs: number;
  /** By default, the queue's. */
  leaseMs: number | undefined;
}

interface Waiter extends Wish {
  answer(begun: Begun[]): void;
}

/** The takes that wait for one queue in this api. They are served in the order of their arrival, and share scripts. */
export class WaitingTakes {
  readonly supply: Supply;
  /** Its queue was not found to pull when it was last read. */
  isDismissed = false;
  readonly #clock: StoreClock;
  readonly #alarm = new Alarm();
  readonly #waiters = new Set<Waiter>();
  /** Those whose `wait` is over. Each gets one more look. */
  readonly #leaving = new Set<Waiter>();
  #hasDoubts = true;

  constructor(supply: Supply, clock: StoreClock) {
    this.supply = supply;
    this.#clock = clock;
  }

  join(wish: Wish, hangUp: AbortSignal): Promise<Begun[]> {
    return new Promise((resolve) => {
      const answer = (begun: Begun[]): void => {
        clearTimeout(timer);
        this.#waiters.delete(waiter);
        this.#leaving.delete(waiter);
        resolve(begun);
      };
      const waiter = { ...wish, answer };
      const leave = (): void => {
        this.#leaving.add(waiter);
        this.lookAgain();
      };
      const timer = wish.waitMs > 0 ? setTimeout(leave, wish.waitMs) : undefined;
      hangUp.addEventListener("abort", () => answer([]));
      this.#waiters.add(waiter);
      if (timer) return this.lookAgain();
      // The news of a task that was created just before may still be on its way.
      this.#hasDoubts ||= this.supply.shards.countDue(this.#clock.nowMs()) < wish.max;
      leave();
    });
  }

  noteQueue(queue: Queue | undefined): void {
    this.isDismissed = !queue?.settings.pull || queue.phase === "deleting";
    if (queue) this.supply.noteQueue(queue);
    if (this.isDismissed) for (const waiter of this.#waiters) waiter.answer([]);
  }

  lookAgain(): void {
    this.#alarm.ring();
  }

  /** News of due times may have been missed. */
  doubt(): void {
    this.#hasDoubts = true;
    if (this.#waiters.size > 0) this.lookAgain();
  }

  /** Until no take has come for a while, or `stopping` has aborted and it has looked again. `onEnd` is called at once then. */
  async run(stopping: AbortSignal, onEnd: () => void): Promise<void> {
    let usedAtMs = performance.now();
    while (!stopping.aborted && (this.#waiters.size > 0 || performance.now() < usedAtMs + LINGER_MS)) {
      if (this.#waiters.size === 0) {
        this.supply.wantNone();
        await this.#alarm.wait(LINGER_MS);
      } else {
        const mayHaveMore = await this.#turn();
        if (!mayHaveMore && this.#waiters.size > 0) await this.#alarm.wait(Math.min(this.supply.restMs, MINUTE_MS));
        usedAtMs = performance.now();
      }
    }
    onEnd();
    for (const waiter of this.#waiters) waiter.answer([]);
  }

  /** Answers whether it found any task. */
  async #turn(): Promise<boolean> {
    const leaving = [...this.#leaving];
    if (this.#hasDoubts) {
      this.#hasDoubts = false;
      await this.supply.readDueTimes();
    }
    const front = this.#front();
    if (!front[0]) return false;
    const wanted = front.reduce((sum, { max }) => sum + max, 0);
    const begun = await this.supply.begin(
      wanted,
      front[0].leaseMs,
      this.#clock.nowMs() + (leaving[0] ? CLOCK_LAG_MS : 0),
    );
    if (begun.length === 0) {
      for (const waiter of leaving) waiter.answer([]);
      return false;
    }
    // Some may have hung up meanwhile.
    for (const waiter of front)
      if (begun.length > 0 && this.#waiters.has(waiter)) waiter.answer(begun.splice(0, waiter.max));
    await this.supply.giveBack(begun);
    return true;
  }

  /** The first takes, as far as they ask for the same lease and together for one batch. */
  #front(): Waiter[] {
    const front: Waiter[] = [];
    let wanted = 0;
    for (const waiter of this.#waiters) {
      wanted += waiter.max;
      if (front[0] && (wanted > limits.batchTasks || waiter.leaseMs !== front[0].leaseMs)) break;
      front.push(waiter);
    }
    return front;
  }
}
