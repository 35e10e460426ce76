import { type Attempt, bundleSizeOf } from "@belfry/shared/model";
import type { Reputation } from "./share.ts";
import { Tiers } from "./tiers.ts";

/** A host that is quicker than this soon has a slot again, so its tasks are not worth parking. */
const SLOW_MS = 250;
/** From this status on, it was a gateway that answered, in place of the host. */
const BAD_GATEWAY = 502;

/** One queue's work for one host. */
export class Lane implements Reputation {
  readonly host: string;
  /** How many of its tasks share a slot, as one request. */
  readonly perSlot: number;
  readonly tiers = new Tiers();
  /** The priority among which it last took turns. */
  turnsAt: number | undefined;
  busySlots = 0;
  /** Those of them that wait for the store, and not for the host. */
  startingSlots = 0;
  hangs = false;
  earned = 0;
  #heardAtMs = performance.now();
  /** When it last got requests after having none. */
  #askedAtMs = 0;
  #answeredAtMs = Number.NEGATIVE_INFINITY;
  /** A running average. */
  #tookMs: number | undefined;

  constructor(host: string) {
    this.host = host;
    this.perSlot = bundleSizeOf(host);
  }

  /** How many slots it could fill. A line's length is not known. */
  get waiting(): number {
    return this.tiers.lines > 0 ? Number.POSITIVE_INFINITY : Math.ceil(this.tiers.refs / this.perSlot);
  }

  /** The same, with its most urgent tasks. */
  get urgentlyWaiting(): number {
    const { lines, backlog } = this.tiers.mostUrgent ?? {};
    return lines?.size ? Number.POSITIVE_INFINITY : Math.ceil((backlog?.size ?? 0) / this.perSlot);
  }

  get silentMs(): number {
    return performance.now() - this.#heardAtMs;
  }

  /** The time that the store takes to start attempts is not the host's. */
  get isSlow(): boolean {
    const waitedMs = this.#isOnlyStarting ? 0 : Math.min(this.silentMs, performance.now() - this.#askedAtMs);
    return Math.max(waitedMs, this.#tookMs ?? 0) > SLOW_MS;
  }

  get #isOnlyStarting(): boolean {
    return this.startingSlots > 0 && this.startingSlots === this.busySlots;
  }

  noteStart(slots: number): void {
    if (this.#isOnlyStarting) this.#askedAtMs = performance.now();
    this.startingSlots -= slots;
  }

  /** Before the attempt's slot is freed. A quick failure, such as a refused connection, neither earns nor hangs. */
  noteEnd({ status, error, durationMs }: Attempt): void {
    const hasAnswered = error === undefined || (status !== undefined && status < BAD_GATEWAY);
    this.#heardAtMs = performance.now();
    if (hasAnswered) [this.earned, this.#answeredAtMs] = [2 * this.busySlots, this.#heardAtMs];
    // A host that answered others meanwhile has only lost this one.
    this.hangs = durationMs > SLOW_MS && this.#answeredAtMs < this.#heardAtMs - durationMs;
    this.#tookMs = (15 * (this.#tookMs ?? durationMs) + durationMs) / 16;
  }
}
