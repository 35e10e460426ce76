import { isFailure, type Verdict } from "@belfry/shared/model";
import { Alarm, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { askForPermits, type Grant, type PermitRequest, type Store } from "@belfry/shared/store";
import type { Lanes, Standing } from "./lanes.ts";
import { SendTimes } from "./send-times.ts";

/** For this long after a grant, a new attempt may take the place of one that has ended, without asking. */
const REUSE_MS = 250;
const REPORT_EVERY_MS = 400;
const LINGER_MS = 1000;
/** For a change of limits to reach both the limiter's partition and the task's. */
const COPYING_MS = 20;

export interface GateContext {
  store: Store;
  lanes: Lanes;
  worker: string;
  /** How long permits stay this worker's without a report. */
  leaseMs: number;
}

type News = Pick<PermitRequest, "unspent" | "probeUnspent" | "succeededAtMs" | "failures" | "late">;

/** Keeps one limited queue's refs in their lanes, and lets them go as the queue's limiter permits. */
export class Gate {
  /** Once it is, the queue needs a new gate. */
  isOver = false;
  readonly #queue: string;
  readonly #context: GateContext;
  readonly #alarm = new Alarm();
  #grant: Grant | undefined;
  #grantedAtMs = 0;
  #askAtMs = 0;
  /** The attempts that the limiter counts as this worker's. */
  #counted = 0;
  /** Permits that the lanes were given, and whose start has not been answered. */
  #unanswered = 0;
  /** What the limiter has yet to hear. */
  #news: News = { unspent: 0, failures: 0 };
  readonly #sendTimes = new SendTimes();
  #isWoken = false;
  #wasRefused = false;
  #lingers = true;

  constructor(queue: string, context: GateContext) {
    this.#queue = queue;
    this.#context = context;
    context.lanes.permit(queue, { count: 0 });
  }

  /** The queue has more refs, or fewer attempts. */
  lookAgain(): void {
    this.#alarm.ring();
  }

  /** Permits have come free, or the limits have changed. */
  wake(): void {
    this.#isWoken = true;
    this.#alarm.ring();
  }

  /** Of `permits` that it gave, `begun` became attempts. With `wasRefused`, the store found them outdated. */
  noteStart(permits: number, begun: number, wasRefused = false): void {
    const own = Math.min(permits, this.#unanswered);
    this.#unanswered -= own;
    if (own > begun) this.#giveBack(own - begun);
    this.#wasRefused ||= wasRefused;
    this.#alarm.ring();
  }

  /** A late request, as after a slow handshake, would arrive too close to those that follow. So they must wait too. */
  noteSend(afterPermitMs: number): void {
    const lateMs = this.#sendTimes.lateMs(afterPermitMs, performance.now());
    if (lateMs <= 0 || !this.#grant?.isPaced) return;
    const { requests = 0, ms = 0 } = this.#news.late ?? {};
    this.#news.late = { requests: requests + 1, ms: ms + lateMs };
    this.#alarm.ring();
  }

  noteVerdict(verdict: Verdict): void {
    if (!this.#grant?.hasBreaker) return;
    if (verdict.kind === "succeeded") {
      this.#news.succeededAtMs = Math.ceil(this.#context.store.clock.nowMs());
      this.#news.failures = 0;
    } else if (isFailure(verdict)) this.#news.failures++;
  }

  /** It goes on holding permits for the attempts in progress, and ends with the last. */
  close(): void {
    this.#lingers = false;
    this.#alarm.ring();
  }

  /** Until the queue has nothing here, or no limits. */
  async run(signal: AbortSignal): Promise<void> {
    const { lanes } = this.#context;
    try {
      while (!signal.aborted) {
        if (this.#wasRefused) await this.#awaitCopies(signal);
        // Parking may hand back work after the stop has taken the rest.
        if (!this.#lingers) lanes.drain(this.#queue);
        const spare = lanes.takeBackSparePermits(this.#queue);
        if (spare > 0) this.noteStart(spare, 0);
        if (this.#mayReuse) this.#permit(Number.POSITIVE_INFINITY);

        const standing = lanes.standing(this.#queue);
        if (this.#mustReport(standing) || this.#mustAsk(standing)) {
          if ((await this.#ask(standing, signal)) === "unlimited") return await this.#awaitCopies(signal);
        } else if (standing.isEmpty && (!this.#lingers || this.#grantAgeMs > LINGER_MS)) return;
        else await this.#rest(standing);
      }
    } catch (error) {
      // Or they would be refused, and asked for, in a tight loop.
      lanes.drain(this.#queue);
      throw error;
    } finally {
      this.isOver = true;
      lanes.stopLimiting(this.#queue);
    }
  }

  get #grantAgeMs(): number {
    return performance.now() - this.#grantedAtMs;
  }

  get #mayReuse(): boolean {
    return this.#grantAgeMs < REUSE_MS && !this.#countsStarts && !this.#isWoken && this.#news.failures === 0;
  }

  /** Otherwise an attempt that has left this worker has ended, and another may take its place. */
  get #countsStarts(): boolean {
    return Boolean(this.#grant?.isPaced || this.#grant?.countsOpen);
  }

  /** Paced permits must not pile up behind a slow start, and then leave together. */
  get #isStarting(): boolean {
    return this.#unanswered > 0 && this.#grant?.isPaced === true;
  }

  /** What cannot wait for a start: news for the breaker or the rate, and the sign of life that keeps this worker's permits. */
  #mustReport({ held }: Standing): boolean {
    if (this.#news.failures > 0 || this.#news.late) return true;
    if (this.#news.succeededAtMs && (this.#grant?.isOpen || this.#grantAgeMs > REUSE_MS)) return true;
    return this.#grant?.isCounted === true && held > 0 && this.#grantAgeMs > REPORT_EVERY_MS;
  }

  #mustAsk({ held, want }: Standing): boolean {
    if (this.#isStarting) return false;
    const hasPermitsToReturn = this.#news.unspent > 0 || (this.#grant?.isCounted && held < this.#counted);
    return hasPermitsToReturn || this.#isWoken || (want > 0 && performance.now() >= this.#askAtMs);
  }

  /** Without the signal, whose listeners would cost more the more gates there are. The wait is short. */
  #rest({ want }: Standing): Promise<void> {
    const untilAskMs = want > 0 && !this.#isStarting ? this.#askAtMs - performance.now() : REUSE_MS;
    return this.#alarm.wait(Math.min(untilAskMs, REUSE_MS));
  }

  async #awaitCopies(signal: AbortSignal): Promise<void> {
    await sleep(COPYING_MS, signal);
    this.#wasRefused = false;
    this.#isWoken = true;
  }

  async #ask({ held, want, oldestMs }: Standing, signal: AbortSignal): Promise<"unlimited" | undefined> {
    const { store, worker, leaseMs } = this.#context;
    const countsOpen = this.#grant?.countsOpen;
    const request = { worker, held, want: this.#isStarting ? 0 : want, oldestMs, countsOpen, ...this.#news };
    // Never sent twice: giving back the same start again would let one too many through.
    this.#news = { unspent: 0, failures: 0 };
    this.#isWoken = false;
    const sentAtMs = performance.now();
    const grant = await askForPermits(store, this.#queue, request, leaseMs).catch(async (error) => {
      if (!(error instanceof StoreUnavailable)) throw error;
      await sleep(100, signal);
    });
    // A grant that took long to come, as to a frozen worker, may have lapsed.
    if (!grant || performance.now() - sentAtMs > leaseMs / 2) this.#isWoken = true;
    else if (grant.kind === "unlimited") return "unlimited";
    else this.#use(grant, held);
    return undefined;
  }

  #use(grant: Grant, held: number): void {
    // The pause has put their tasks back, to be claimed anew.
    if (grant.kind === "paused") this.#context.lanes.drain(this.#queue);
    this.#grant = grant;
    this.#context.lanes.permit(this.#queue, { count: 0, areCounted: grant.isCounted });
    this.#counted = held + grant.starts;
    this.#grantedAtMs = performance.now();
    // At a slow rate it asks again as soon as it has started, so that the limiter learns of its next oldest task.
    const isSlow = grant.isPaced && grant.starts > 0 && grant.waitMs > REUSE_MS;
    this.#askAtMs = this.#grantedAtMs + (isSlow ? 0 : grant.waitMs);
    const given = this.#permit(this.#countsStarts ? grant.starts : Number.POSITIVE_INFINITY);
    if (given < grant.starts) this.#giveBack(grant.starts - given);
  }

  /** Answers how many permits the lanes could use. */
  #permit(most: number): number {
    const { lanes } = this.#context;
    const { held, want } = lanes.standing(this.#queue);
    const count = Math.min(most, want, (this.#grant?.quota ?? 0) - held);
    if (count <= 0) return 0;
    lanes.permit(this.#queue, {
      count,
      version: this.#grant?.version,
      givenAtMs: performance.now(),
    });
    this.#unanswered += count;
    return count;
  }

  #giveBack(starts: number): void {
    if (!this.#grant?.isPaced) return;
    this.#news.unspent += starts;
    this.#news.probeUnspent = this.#grant.isOpen && this.#grant.starts > 0;
  }
}
