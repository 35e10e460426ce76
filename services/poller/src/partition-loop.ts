import { isSchedules, type Shard } from "@belfry/shared/model";
import { Alarm, messageOf, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { putOffVisit, readVisits, type Visit } from "@belfry/shared/store";
import { type VisitContext, type Visited, visit } from "./visit.ts";

const VISITS_PER_TURN = 16;
const CHECK_EVERY_MS = 1000;
const RETRY_AFTER_MS = 250;
const IDLE_MS = 5;
/** Sleeps end on multiples of this, so that partitions wake together and their refs share a message. */
const GRID_MS = 200;

/** Visits one partition's queues when each has asked for it. */
export class PartitionLoop {
  readonly #context: VisitContext;
  readonly #partition: number;
  readonly #alarm = new Alarm();
  /** Visits heard of since the last read. */
  readonly #heard = new Map<string, number>();

  constructor(context: VisitContext, partition: number) {
    this.#context = context;
    this.#partition = partition;
  }

  hear({ queue, atMs }: Visit): void {
    // The next read finds whatever does not fit.
    if (this.#heard.size < VISITS_PER_TURN) this.#heard.set(queue, Math.min(atMs, this.#heard.get(queue) ?? atMs));
    this.#alarm.ring();
  }

  async run(signal: AbortSignal): Promise<void> {
    // The last owner may have died between a claim and its publication.
    let takingOver = true;
    while (!signal.aborted) {
      try {
        const queues = await this.#nextDue(takingOver, signal);
        const visits = queues.map((queue) => this.#visit({ queue, partition: this.#partition }, takingOver));
        takingOver = false;
        const visited = await Promise.all(visits);
        if (visited.includes("unpublished")) await sleep(RETRY_AFTER_MS, signal);
        // A node whose clock is behind finds nothing due yet, and must not be asked in a tight loop.
        else if (visited.length > 0 && !visited.includes("worked")) await this.#alarm.wait(IDLE_MS, signal);
      } catch (error) {
        if (!(error instanceof StoreUnavailable)) {
          this.#context.log.error({ partition: this.#partition }, `polling failed: ${messageOf(error)}`);
        }
        await sleep(RETRY_AFTER_MS, signal);
      }
    }
  }

  /** A shard that fails goes behind the others for a while, so that it neither slows them nor fills their turn. */
  async #visit(shard: Shard, takingOver: boolean): Promise<Visited> {
    const { store, log } = this.#context;
    try {
      return await visit(this.#context, shard, takingOver);
    } catch (error) {
      if (error instanceof StoreUnavailable) throw error;
      log.error(shard, `polling failed: ${messageOf(error)}`);
      await putOffVisit(store, shard);
      return "worked";
    }
  }

  /** The queues that need attention, after waiting up to a second for any. */
  async #nextDue(atOnce: boolean, signal: AbortSignal): Promise<string[]> {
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
      if (due.length > 0 || atOnce || leftMs < 1) return [...new Set(due.map(({ queue }) => queue))];
      // A task's visit has a lead that the grid fits in. A schedule's has none.
      const nextMs = Math.min(
        ...asked.map(({ queue, atMs }) => (isSchedules(queue) ? atMs : Math.ceil(atMs / GRID_MS) * GRID_MS)),
      );
      await this.#alarm.wait(Math.min(nextMs - nowMs, leftMs), signal);
    }
    return [];
  }
}
