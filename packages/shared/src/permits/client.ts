import { Alarm, type Log, messageOf, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { askForPermits, type Grant, LEASE_MS, type LimiterNews, type Permit, type Store } from "@belfry/shared/store";
import { type Ending, withEnding } from "./news.ts";
import { SendTimes } from "./send-times.ts";
import { type Start, Stock } from "./stock.ts";

/** For this long after a grant, a new attempt may take a spare place, or that of one that has ended, without asking. */
const REUSE_MS = LEASE_MS / 8;
/** For a change of limits to reach both the limiter's partition and the task's. */
const COPYING_MS = 20;

/** What a holder has of one queue, at this moment. */
export interface Demand {
  /** Attempts that it is starting or making. */
  busy: number;
  /** How many more it could start at once, and the priority and due time of the first of them. */
  startable: number;
  priority: number;
  oldestMs: number;
  /** It has tasks or attempts, or expects some. */
  hasWork: boolean;
}

export interface PermitContext {
  store: Store;
  /** Its name in the limiter. */
  holder: string;
  /** How long attempts count as this holder's without a report. */
  leaseMs: number;
  log: Log;
}

/** Starts that were taken together. The store gets `permit`. */
export interface Permits {
  permit: Permit;
  starts: Start[];
  /** They may be spent on attempts that are not quite due. */
  arePlenty: boolean;
}

interface Holder {
  demand(): Demand;
  /** There are permits to take. */
  onReady(): void;
  /** The queue is paused, so its claims have been undone. */
  onPaused?(): void;
}

/** Each start needs a slot of its own in a rate, or is a breaker's probe. */
const isPaced = (grant: Grant | undefined): boolean => grant?.intervalMs !== undefined || grant?.isBreakerOpen === true;

/**
 * Keeps as many of one queue's permits in stock as its holder could use, as far as the limiter allows, and gives back the rest.
 * The holder takes permits, and says what came of them.
 */
export class PermitClient {
  /** Once it is, the queue needs a new client. */
  isOver = false;
  /** The last. */
  grant: Grant | undefined;
  readonly #queue: string;
  readonly #context: PermitContext;
  readonly #holder: Holder;
  readonly #stock: Stock;
  /** Those whose start has not been answered, oldest first. */
  readonly #starting = new Set<Permits>();
  readonly #alarm = new Alarm();
  readonly #catchingUp: (() => void)[] = [];
  #sendTimes: SendTimes | undefined;
  /** The last grant that had any starts. */
  #lastGiving: Grant | undefined;
  #news: LimiterNews = {};
  #grantedAtMs = 0;
  #askAtMs = 0;
  /** The one that the limiter last heard. */
  #priority: number | undefined;
  /** The attempts and permits that the limiter counts as this holder's. */
  #counted = 0;
  /** Of the last two calls. */
  #tookMs: number[] = [];
  #isWoken = false;
  #wasRefused = false;
  #lingers = true;

  constructor(queue: string, context: PermitContext, holder: Holder) {
    this.#queue = queue;
    this.#context = context;
    this.#holder = holder;
    this.#stock = new Stock(() => holder.onReady());
  }

  /** How many attempts may start now. */
  get ready(): number {
    return this.#stock.ready;
  }

  /** Permits were plentiful when it last got any, so one may be spent on an attempt that is not quite due. */
  get hasPlenty(): boolean {
    return Boolean(this.#lastGiving?.spare);
  }

  /** At most `ready`. From now on the holder counts them as busy, and it must call `noteStart`. */
  take(count: number): Permits {
    const starts = this.#stock.take(count);
    const permits = { permit: (starts[0] as Start).grant.permit, starts, arePlenty: this.hasPlenty };
    this.#starting.add(permits);
    return permits;
  }

  /** `begun` of them became attempts. With `wasRefused`, the store found them outdated. */
  noteStart(permits: Permits, begun: number, wasRefused: boolean): void {
    if (!this.#starting.delete(permits)) return;
    this.#giveBack(permits.starts.slice(begun));
    this.#wasRefused ||= wasRefused;
    // At a slow rate it asks again at once, so that the limiter learns of its next oldest task.
    if (isPaced(this.grant) && this.#askAtMs > this.#grantedAtMs + REUSE_MS && begun > 0) this.#askAtMs = 0;
    this.lookAgain();
  }

  /** A late request, as after a slow handshake, would arrive too close to those that follow. So they must wait too. */
  noteSend({ starts }: Permits): void {
    const nowMs = performance.now();
    this.#sendTimes ??= new SendTimes(this.#roundTripMs);
    const lateMs = this.#sendTimes.lateMs(nowMs - (starts.at(-1) as Start).fromMs, nowMs);
    if (lateMs <= 0 || !isPaced(this.grant)) return;
    const { requests = 0, ms = 0 } = this.#news.late ?? {};
    this.#news.late = { requests: requests + 1, ms: ms + lateMs };
    this.lookAgain();
  }

  noteEnd(ending: Ending): void {
    if (this.grant?.hasBreaker) this.#news = withEnding(this.#news, ending);
  }

  /** The holder's demand has changed. */
  lookAgain(): void {
    this.#alarm.ring();
  }

  /** Permits have come free, or the limits have changed. */
  wake(): void {
    this.#isWoken = true;
    this.lookAgain();
  }

  /** Until it has acted on the demand as it is now, by one call to the limiter at most. */
  catchUp(): Promise<void> {
    this.lookAgain();
    return this.isOver ? Promise.resolve() : new Promise((resolve) => this.#catchingUp.push(resolve));
  }

  /** It goes on holding permits for the attempts in progress, and ends with the last. */
  close(): void {
    this.#lingers = false;
    this.lookAgain();
  }

  /** Until the holder has had no work for a while, or the queue has no limits. It never throws. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !this.isOver) {
      if (this.#wasRefused) await this.#waitBeforeAsking(COPYING_MS, signal);
      const catchingUp = this.#catchingUp.splice(0);
      const demand = this.#fitStock();
      const mustAsk = this.#mustReport(demand) || this.#mustAsk(demand);
      if (mustAsk) await this.#ask(demand, signal);
      for (const resolve of catchingUp) resolve();
      if (mustAsk) continue;
      if (!demand.hasWork && (!this.#lingers || this.#grantAgeMs > LEASE_MS / 2)) break;
      // Without the signal, whose listeners would cost more the more clients there are. The wait is short.
      const askInMs = this.#want(demand) > 0 ? this.#askAtMs - performance.now() : REUSE_MS;
      await this.#alarm.wait(Math.min(askInMs, this.#keepsSpareForMs || REUSE_MS));
    }
    this.isOver = true;
    for (const resolve of this.#catchingUp) resolve();
  }

  get #grantAgeMs(): number {
    return performance.now() - this.#grantedAtMs;
  }

  get #keepsSpareForMs(): number {
    return this.grant?.spare && this.#lingers ? Math.max(0, REUSE_MS - this.#grantAgeMs) : 0;
  }

  get #roundTripMs(): number {
    return this.#tookMs.length > 0 ? Math.min(...this.#tookMs, LEASE_MS / 4) : 0;
  }

  /** Gives back what the holder cannot use, and puts in stock again the permits of attempts that have ended. */
  #fitStock(): Demand {
    const [demand, { grant }] = [this.#holder.demand(), this];
    if (!grant) return demand;
    const most = Math.min(demand.startable, grant.quota - demand.busy);
    this.#giveBack(this.#stock.trim(most));
    // Where open attempts count, one that has left this holder may not have ended.
    const isOutranked = (grant.waitingPriority ?? demand.priority) < demand.priority;
    const isReusable = !isPaced(grant) && grant.usable === undefined && !isOutranked;
    if (isReusable && this.#grantAgeMs < REUSE_MS && !this.#isWoken && !this.#news.failures)
      this.#stock.add(this.#startsOf(grant, most - this.#stock.size));
    return demand;
  }

  /** Paced permits must not pile up behind a start that is slow, and then leave together. One takes up to two round trips. */
  #want({ startable }: Demand): number {
    const [oldest] = this.#starting;
    const sinceMs = (oldest?.starts[0] ?? this.#stock.first)?.fromMs ?? Number.POSITIVE_INFINITY;
    const isHeldUp = isPaced(this.grant) && performance.now() - sinceMs > 2.5 * this.#roundTripMs;
    return isHeldUp ? 0 : Math.max(0, startable - this.#stock.size);
  }

  /** News for the breaker or the rate, and the sign of life that keeps this holder's count. */
  #mustReport({ busy }: Demand): boolean {
    const { failures, late, unspent, probeUnspent, successStartedAtMs } = this.#news;
    if (failures || late || unspent || probeUnspent) return true;
    if (successStartedAtMs && (this.grant?.isBreakerOpen || this.#grantAgeMs > REUSE_MS)) return true;
    const held = busy + this.#stock.size;
    if (!this.grant?.isCounted) return false;
    // Twice, so that a stream's ups and downs need no call.
    const mostIdle = this.#keepsSpareForMs > 0 ? 2 * this.grant.spare : 0;
    return held + mostIdle < this.#counted || (held > 0 && this.#grantAgeMs > LEASE_MS / 5);
  }

  #mustAsk(demand: Demand): boolean {
    const isTime = performance.now() >= this.#askAtMs || demand.priority !== this.#priority;
    return this.#isWoken || (this.#want(demand) > 0 && isTime);
  }

  async #ask(demand: Demand, signal: AbortSignal): Promise<void> {
    const { store, holder, leaseMs, log } = this.#context;
    const held = demand.busy + this.#stock.size;
    const [want, aheadMs] = [this.#want(demand), Math.floor(this.#roundTripMs)];
    const countsOpen = want > 0 && this.grant?.usable !== undefined;
    const { oldestMs, priority } = demand;
    const keepsPlace = want === 0 && demand.startable > this.#stock.size;
    const request = { holder, held, want, priority, oldestMs, aheadMs, countsOpen, keepsPlace, ...this.#news };
    // Never sent twice: giving back the same start again would let one too many through.
    [this.#news, this.#isWoken, this.#priority] = [{}, false, priority];
    const sentAtMs = performance.now();
    try {
      const grant = await askForPermits(store, this.#queue, request, leaseMs);
      this.#tookMs = [performance.now() - sentAtMs, ...this.#tookMs].slice(0, 2);
      if (grant) return this.#use(grant, held);
      await sleep(COPYING_MS, signal);
      this.isOver = true;
    } catch (error) {
      const isOutage = error instanceof StoreUnavailable;
      if (!isOutage) log.error({ queue: this.#queue }, `asking for permits failed: ${messageOf(error)}`);
      await this.#waitBeforeAsking(isOutage ? 100 : LEASE_MS / 2, signal);
    }
  }

  #use(grant: Grant, held: number): void {
    this.grant = grant;
    this.#grantedAtMs = performance.now();
    this.#askAtMs = this.#grantedAtMs + grant.waitMs;
    this.#counted = held + grant.starts + grant.spare;
    if (grant.starts > 0) [this.#lastGiving, this.#news.unspent] = [grant, 0];
    if (grant.isPaused) this.#holder.onPaused?.();
    const starts = this.#startsOf(grant, grant.starts);
    this.#giveBack(starts.splice(grant.usable ?? grant.starts));
    this.#stock.add(starts);
  }

  #startsOf(grant: Grant, count: number): Start[] {
    const { firstInMs = 0, intervalMs = 0 } = grant;
    const untilMs = this.#grantedAtMs + this.#context.leaseMs / 2;
    return Array.from({ length: count }, (_, n) => {
      return { grant, fromMs: this.#grantedAtMs + Math.max(0, firstInMs + n * intervalMs), untilMs };
    });
  }

  /** Only a rate's latest starts can be used again. A concurrency needs no word, since each call states the whole count. */
  #giveBack(starts: Start[]): void {
    for (const { grant } of starts) {
      if (isPaced(grant) && grant === this.#lastGiving) this.#news.unspent = (this.#news.unspent ?? 0) + 1;
      if (grant.isBreakerOpen) this.#news.probeUnspent = true;
    }
  }

  async #waitBeforeAsking(ms: number, signal: AbortSignal): Promise<void> {
    await sleep(ms, signal);
    [this.#wasRefused, this.#isWoken] = [false, true];
  }
}
