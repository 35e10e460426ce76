import { isSchedules, type Shard, STALL_MS } from "@belfry/shared/model";
import { Alarm, messageOf, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { putOffVisit, readVisits, readVisitTime, type Visit } from "@belfry/shared/store";
import { type VisitContext, type Visited, visit } from "./visit.ts";

const VISITS_PER_TURN = 16;
const CHECK_EVERY_MS = 1000;
const RETRY_AFTER_MS = 100;
const IDLE_MS = 5;
/** Sleeps end on multiples of this, so that partitions wake together and their refs share a message. */
const GRID_MS = 100;
/** After this long, a poller that covers for another looks whether it still has to. */
const COVER_FOR_MS = 1000;

/** Visits one partition's queues when each has asked for it. In another poller's partition, only if that one does not. */
export class PartitionLoop {
  readonly #context: VisitContext;
  readonly #partition: number;
  readonly #alarm = new Alarm();
  /** Visits heard of since the last read. */
  readonly #heard = new Map<string, number>();
  #isMine = false;
  #isTakingOver = false;
  #coversUntilMs = 0;

  constructor(context: VisitContext, partition: number) {
    this.#context = context;
    this.#partition = partition;
  }

  assign(isMine: boolean): void {
    if (isMine && !this.#isMine) {
      // The last owner may have died between a claim and its publication.
      this.#isTakingOver = true;
      this.#alarm.ring();
    }
    this.#isMine = isMine;
  }

  hear({ queue, atMs }: Visit): void {
    // The next read finds whatever does not fit.
    if (this.#heard.size < VISITS_PER_TURN) this.#heard.set(queue, Math.min(atMs, this.#heard.get(queue) ?? atMs));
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

  async #coverIfMissed({ queue, atMs }: Visit, signal: AbortSignal): Promise<void> {
    const { store, counters } = this.#context;
    // On a grid of its own, so that these reads leave together too.
    await sleep(STALL_MS + (STALL_MS / 5 - (performance.now() % (STALL_MS / 5))), signal);
    if ((await readVisitTime(store, { queue, partition: this.#partition })) > atMs || this.#isMine) return;
    this.#coversUntilMs = performance.now() + COVER_FOR_MS;
    counters.covers.inc();
  }

  async #visitAll(due: Visit[], signal: AbortSignal): Promise<void> {
    const republish = this.#isTakingOver;
    this.#isTakingOver = false;
    const queues = [...new Set(due.map(({ queue }) => queue))];
    const visited = await Promise.all(
      queues.map((queue) => this.#visit({ queue, partition: this.#partition }, republish)),
    );
    // A node whose clock is behind finds nothing due yet, and must not be asked in a tight loop.
    if (visited.length > 0 && !visited.includes("worked")) await this.#alarm.wait(IDLE_MS, signal);
  }

  /** A shard that fails goes behind the others for a while, so that it neither slows them nor fills their turn. */
  async #visit(shard: Shard, republish: boolean): Promise<Visited> {
    const { store, log } = this.#context;
    try {
      return await visit(this.#context, shard, republish);
    } catch (error) {
      if (error instanceof StoreUnavailable) throw error;
      log.error(shard, `polling failed: ${messageOf(error)}`);
      await putOffVisit(store, shard);
      return "worked";
    }
  }

  /** The visits that are due, after waiting up to a second for any. */
  async #nextDue(signal: AbortSignal): Promise<Visit[]> {
    const { store } = this.#context;
    this.#heard.clear();
    const read = await readVisits(store, this.#partition, VISITS_PER_TURN);
    // On a whole second, so that an idle poller's reads all leave together.
    const checkAtMs = (Math.floor(performance.now() / CHECK_EVERY_MS) + 1) * CHECK_EVERY_MS;
    while (!signal.aborted) {
      const asked = [...read, ...[...this.#heard].map(([queue, atMs]) => ({ queue, atMs }))];
      const nowMs = store.clock.nowMs();
      // A script's "now" can be a moment ahead of the estimate here.
      const due = asked.filter(({ atMs }) => atMs <= nowMs + IDLE_MS);
      const leftMs = checkAtMs - performance.now();
      if (due.length > 0 || (this.#isMine && this.#isTakingOver) || leftMs < 1) return due;
      // A task's visit has a lead that the grid fits in. A schedule's has none.
      const nextMs = Math.min(
        ...asked.map(({ queue, atMs }) => (isSchedules(queue) ? atMs : Math.ceil(atMs / GRID_MS) * GRID_MS)),
      );
      await this.#alarm.wait(Math.min(nextMs - nowMs, leftMs), signal);
    }
    return [];
  }
}
