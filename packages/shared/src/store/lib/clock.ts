import type { RedisConnection } from "@belfry/shared/platform";

const JUMP_MS = 1000;

/** The store's time, carried forward on the monotonic clock. The host's own date decides nothing. */
export class StoreClock {
  /** When the store's clock last jumped, on the monotonic clock. */
  jumpedAtMs = Number.NEGATIVE_INFINITY;
  readonly #redis: RedisConnection;
  readonly #key: string;
  #baseMs: number | undefined;

  constructor(redis: RedisConnection, key: string) {
    this.#redis = redis;
    this.#key = key;
  }

  nowMs(): number {
    return this.#baseMs === undefined ? Date.now() : this.#baseMs + performance.now();
  }

  /** How far this host's date is ahead of the store's. */
  offsetMs(): number {
    return Math.round(Date.now() - this.nowMs());
  }

  async measure(): Promise<void> {
    const sentAtMs = performance.now();
    const [seconds, micros] = (await this.#redis.command(this.#key, "time")) as [Buffer, Buffer];
    const storeMs = Number(seconds) * 1000 + Number(micros) / 1000;
    // The store read its clock between the two local readings. Moving only as far as that proves keeps the estimate
    // from running ahead, and a slow reply from spoiling it.
    const [lowMs, highMs] = [storeMs - performance.now(), storeMs - sentAtMs];
    const beforeMs = this.#baseMs ?? lowMs;
    this.#baseMs = beforeMs >= lowMs && beforeMs <= highMs ? beforeMs : lowMs;
    if (Math.abs(this.#baseMs - beforeMs) > JUMP_MS) this.jumpedAtMs = performance.now();
  }
}
