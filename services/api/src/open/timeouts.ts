import type { Holding, StoreClock } from "@belfry/shared/store";
import { LRUCache } from "lru-cache";
import type { Reports } from "./reports.ts";

const MOST_TIMERS = 100_000;
const TIMED_OUT = { error: "no outcome within its timeout", errorClass: "timeout" } as const;

const keyOf = ({ token, id }: Holding): string => token + id;

/**
 * Fails the attempts of pull queues that outlast their `timeout`. The deadline is in the token, so any api refuses a
 * heartbeat after it. The api that grants the last lease also sets a timer, for a holder that has gone silent. If that
 * timer is lost, the lease lapses.
 */
export class Timeouts {
  readonly #clock: StoreClock;
  readonly #reports: Reports;
  readonly #timers = new LRUCache<string, NodeJS.Timeout>({ max: MOST_TIMERS, dispose: clearTimeout });

  constructor(clock: StoreClock, reports: Reports) {
    this.#clock = clock;
    this.#reports = reports;
  }

  /** For an attempt that has just been given a lease of this length. */
  watch(holding: Holding, leaseMs: number): void {
    if (!holding.deadlineMs) return;
    const leftMs = holding.deadlineMs - this.#clock.realMs();
    if (leftMs > leaseMs) return;
    const end = (): void => void this.#end(holding).catch(() => undefined);
    this.#timers.set(keyOf(holding), setTimeout(end, Math.max(0, Math.ceil(leftMs))).unref());
  }

  forget(holding: Holding): void {
    if (holding.deadlineMs) this.#timers.delete(keyOf(holding));
  }

  /** Answers whether its time is up. */
  async endIfLate(holding: Holding): Promise<boolean> {
    if (!holding.deadlineMs || this.#clock.realMs() < holding.deadlineMs) return false;
    await this.#end(holding);
    return true;
  }

  #end(holding: Holding): Promise<boolean> {
    this.forget(holding);
    return this.#reports.fail(holding, TIMED_OUT);
  }
}
