import { STALL_MS } from "@belfry/shared/model";
import { Alarm, messageOf, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { putOffTimer, readTimer, readTimers, type Timer } from "@belfry/shared/store";
import { type VisitContext, type Visited, visit } from "./visit.ts";

const VISITS_PER_TURN = 16;
const CHECK_EVERY_MS = 1000;
const RETRY_AFTER_MS = 100;
const IDLE_MS = 5;
/** Sleeps end on multiples of this, so that partitions wake together and their refs share a message. */
const GRID_MS = 100;
/** After this long, a poller that covers for another looks whether it still has to. */
const COVER_FOR_MS = 1000;

/** Serves one partition's timers as they come due. In another poller's partition, only if that one does not. */
export class PartitionLoop {
  readonly #context: VisitContext;
  readonly #partition: number;
  readonly #alarm = new Alarm();
  /** Timers heard of since the last read, by name. */
  readonly #heard = new Map<string, Timer>();
  #isMine = false;
  #isTakingOver = false;
  #coversUntilMs = 0;

  constructor(context: VisitContext, partition: number) {
    this.#context = context;
    this.#partition = partition;
  }

  assign(isMine: boolean): void {
    if (isMine && !this.#isMine) {
      this.#isTakingOver = true;
      this.#alarm.ring();
    }
    this.#isMine = isMine;
  }

  hear(timer: Timer): void {
    const isEarlier = timer.atMs < (this.#heard.get(timer.name)?.atMs ?? Number.POSITIVE_INFINITY);
    // The next read finds whatever does not fit.
    if (isEarlier && this.#heard.size < VISITS_PER_TURN) this.#heard.set(timer.name, timer);
    this.#alarm.ring();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        const due = await this.#nextDue(signal);
        if (this.#isMine || performance.now() < this.#coversUntilMs) await this.#visitAll(due, signal);
        else if (due[0]) await this.#coverIfMissed(due[0], signal);
      } catch (error) {
        if (!(error instanceof StoreUnavailable)) {
          this.#context.log.error({ partition: this.#partition }, `polling failed: ${messageOf(error)}`);
        }
        await sleep(RETRY_AFTER_MS, signal);
      }
    }
  }

  async #coverIfMissed({ name, atMs }: Timer, signal: AbortSignal): Promise<void> {
    const { store, counters } = this.#context;
    // On a grid of its own, so that these reads leave together too.
    await sleep(STALL_MS + (STALL_MS / 5 - (performance.now() % (STALL_MS / 5))), signal);
    if ((await readTimer(store, this.#partition, name)) > atMs || this.#isMine) return;
    this.#coversUntilMs = performance.now() + COVER_FOR_MS;
    counters.covers.inc();
  }

  async #visitAll(due: Timer[], signal: AbortSignal): Promise<void> {
    const isTakingOver = this.#isTakingOver;
    this.#isTakingOver = false;
    const distinct = new Map(due.map((timer) => [timer.name, timer]));
    const visited = await Promise.all([...distinct.values()].map((timer) => this.#visit(timer, isTakingOver)));
    // A node whose clock is behind finds nothing due yet, and must not be asked in a tight loop.
    if (visited.length > 0 && !visited.includes("worked")) await this.#alarm.wait(IDLE_MS, signal);
  }

  /** A shard that fails goes behind the others for a while, so that it neither slows them nor fills their turn. */
  async #visit({ name, queue, kind }: Timer, isTakingOver: boolean): Promise<Visited> {
    const { store, log } = this.#context;
    const shard = { queue, partition: this.#partition };
    try {
      return await visit(this.#context, shard, kind, isTakingOver);
    } catch (error) {
      if (error instanceof StoreUnavailable) throw error;
      log.error(shard, `polling failed: ${messageOf(error)}`);
      await putOffTimer(store, this.#partition, name);
      return "worked";
    }
  }

  /** The timers that are due, after waiting up to a second for any. */
  async #nextDue(signal: AbortSignal): Promise<Timer[]> {
    const { store } = this.#context;
    this.#heard.clear();
    const read = await readTimers(store, this.#partition, VISITS_PER_TURN);
    // On a whole second, so that an idle poller's reads all leave together.
    const checkAtMs = (Math.floor(performance.now() / CHECK_EVERY_MS) + 1) * CHECK_EVERY_MS;
    while (!signal.aborted) {
      const asked = [...read, ...this.#heard.values()];
      const nowMs = store.clock.nowMs();
      // A script's "now" can be a moment ahead of the estimate here.
      const due = asked.filter(({ atMs }) => atMs <= nowMs + IDLE_MS);
      const leftMs = checkAtMs - performance.now();
      if (due.length > 0 || (this.#isMine && this.#isTakingOver) || leftMs < 1) return due;
      // A task's visit has a lead that the grid fits in. A schedule's has none, and nor has an opening.
      const nextMs = Math.min(
        ...asked.map(({ kind, atMs }) =>
          kind === "schedules" || kind === "hours" ? atMs : Math.ceil(atMs / GRID_MS) * GRID_MS,
        ),
      );
      await this.#alarm.wait(Math.min(nextMs - nowMs, leftMs), signal);
    }
    return [];
  }
}
