/** A rate's margin covers this much. */
const JITTER_MS = 20;
const PERIOD_MS = 3000;

/** How long a queue's requests take from their permit until they leave. A delay that all of them have bunches none. */
export class SendTimes {
  #quickestMs: number;
  #quickestBeforeMs = 0;
  #periodEndsAtMs = Number.NEGATIVE_INFINITY;

  /** `leastMs` stands for the quickest, until there have been requests for a while. */
  constructor(leastMs = 0) {
    this.#quickestMs = leastMs;
  }

  /** By how much this request is later than the quickest of the last few seconds. 0 or less is on time. */
  lateMs(tookMs: number, nowMs: number): number {
    if (nowMs >= this.#periodEndsAtMs) {
      [this.#quickestBeforeMs, this.#quickestMs, this.#periodEndsAtMs] = [this.#quickestMs, tookMs, nowMs + PERIOD_MS];
    }
    this.#quickestMs = Math.min(this.#quickestMs, tookMs);
    return tookMs - Math.min(this.#quickestMs, this.#quickestBeforeMs) - JITTER_MS;
  }
}
