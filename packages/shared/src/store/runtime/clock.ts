import type { RedisConnection } from "@belfry/shared/platform";

const JUMP_MS = 1000;
/** How much faster this host's clock may run than the store's. NTP corrects each by half of this at most. */
const DRIFT = 0.001;
/** chrony mends a large error at up to a twelfth. This holds for a while after a reading has shown more than `DRIFT`. */
const SLEWING_DRIFT = 0.1;
const SLEWING_FOR_MS = 10_000;

/** At `atMs` on the monotonic clock, the store's had reached `storeMs`. */
export interface Reading {
  storeMs: number;
  atMs: number;
  /** From then on it runs at least this fast, against the monotonic clock. */
  speed: number;
}

/** A lower bound on the store's clock. */
export const leastStoreMs = ({ storeMs, atMs, speed }: Reading, nowMs: number): number =>
  storeMs + (nowMs - atMs) * speed;

/** When, on the monotonic clock, the store's will surely have reached `targetMs`. */
export const surelyAtMs = ({ storeMs, atMs, speed }: Reading, targetMs: number): number =>
  atMs + (targetMs - storeMs) / speed;

/** The store's time, carried forward on the monotonic clock. The host's own date decides nothing. */
export class StoreClock {
  /** When the store's clock last jumped, on the monotonic clock. */
  jumpedAtMs = Number.NEGATIVE_INFINITY;
  /** Users' tests may move it forward. */
  readonly isTest: boolean;
  /** Holds how far they have. */
  readonly advancedKey: string;
  advancedMs = 0;
  readonly #redis: RedisConnection;
  #baseMs: number | undefined;
  #best: Reading = { storeMs: Number.NEGATIVE_INFINITY, atMs: 0, speed: 1 };
  #slewsUntilMs = 0;
  /** For each partition, how far its node's clock is at least ahead of the monotonic one. */
  #aheadMs: number[] = [];

  constructor(redis: RedisConnection, advancedKey: string, isTest = false) {
    this.#redis = redis;
    this.advancedKey = advancedKey;
    this.isTest = isTest;
  }

  nowMs(): number {
    return this.realMs() + this.advancedMs;
  }

  /** The same, but for a test clock's advances. */
  realMs(): number {
    return this.#baseMs === undefined ? Date.now() : this.#baseMs + performance.now();
  }

  /** How far this host's date is ahead of the store's. */
  offsetMs(): number {
    return Math.round(Date.now() - this.realMs());
  }

  /**
   * Takes a reading that has just arrived, and was asked for at `sentAtMs`. Answers the best proof of how late it is at
   * least. A reply that waited for the disk proves little, so an earlier one stands, unless this one contradicts it.
   */
  noteReading(storeMs: number, sentAtMs: number): Reading {
    const atMs = performance.now();
    const provenMs = leastStoreMs(this.#best, atMs);
    const isContradicted = provenMs > storeMs + (atMs - sentAtMs);
    if (isContradicted) this.#slewsUntilMs = atMs + SLEWING_FOR_MS;
    if (provenMs <= storeMs || isContradicted)
      this.#best = { storeMs, atMs, speed: 1 - (atMs < this.#slewsUntilMs ? SLEWING_DRIFT : DRIFT) };
    return this.#best;
  }

  /** Takes a time that has just arrived from a partition. On a Cluster, each node has a clock of its own. */
  notePartition(partition: number, storeMs: number): void {
    this.#aheadMs[partition] = storeMs - this.advancedMs - performance.now();
  }

  /** A time of the monotonic clock, as the partition's clock will have reached it. */
  inPartition(partition: number, atMs: number): number {
    return Math.floor(atMs + this.advancedMs + (this.#aheadMs[partition] ?? this.realMs() - performance.now()));
  }

  async measure(): Promise<void> {
    const key = this.advancedKey;
    if (this.isTest) this.advancedMs = Number(await this.#redis.command(key, "get", key));
    const sentAtMs = performance.now();
    const [seconds, micros] = (await this.#redis.command(key, "time")) as [Buffer, Buffer];
    const storeMs = Number(seconds) * 1000 + Number(micros) / 1000;
    this.noteReading(storeMs + this.advancedMs, sentAtMs);
    // The store read its clock between the two local readings. Moving only as far as that proves keeps the estimate
    // from running ahead, and a slow reply from spoiling it.
    const [lowMs, highMs] = [storeMs - performance.now(), storeMs - sentAtMs];
    const beforeMs = this.#baseMs ?? lowMs;
    this.#baseMs = beforeMs >= lowMs && beforeMs <= highMs ? beforeMs : lowMs;
    if (Math.abs(this.#baseMs - beforeMs) > JUMP_MS) [this.jumpedAtMs, this.#aheadMs] = [performance.now(), []];
  }
}
