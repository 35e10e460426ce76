import { Problem } from "@belfry/shared/input";
import { limits, type Queue } from "@belfry/shared/model";
import { chunks, counter, gauge, randomText } from "@belfry/shared/platform";
import { readQueues, type Timer, watchPermits, watchTimers } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { type Begun, Supply } from "./supply.ts";
import { WaitingTakes, type Wish } from "./waiting-takes.ts";

/** A cluster can lose a message and stay connected. So a new take has all due times read again, at most this often. */
const TRUST_FOR_MS = 10_000;

/** A take that waits begins with the queue as it was last read. Those that come within this time share one new reading. */
const RECHECK_MS = 500;
const QUEUES_AT_ONCE = 200;

const TOO_MANY = new Problem(
  "overloaded",
  `${limits.waitingTakes} takes are waiting on this api, which is the limit. Ask for more tasks with each, or add an api.`,
);

/** This api's takes, by queue. Scripts tell it when tasks come due, so it never polls. */
export class Takes {
  readonly #context: Pick<ApiContext, "store" | "log" | "stopping">;
  readonly #byQueue = new Map<string, WaitingTakes>();
  readonly #unchecked = new Set<WaitingTakes>();
  readonly #taken = counter("belfry_taken_total", "Attempts that were given to a take.");
  readonly #name = `api-${randomText(8)}`;
  #waiting = 0;
  #isWatching = false;
  #doubtedAtMs = 0;

  constructor(context: Pick<ApiContext, "store" | "log" | "stopping">) {
    this.#context = context;
    context.stopping.addEventListener("abort", () => this.lookAgain());
    gauge("belfry_waiting_takes", "Takes that are waiting for a task.", () => this.#waiting);
  }

  async take(queue: Queue, wish: Wish, hangUp: AbortSignal): Promise<Begun[]> {
    if (this.#waiting >= limits.waitingTakes) throw TOO_MANY;
    if (hangUp.aborted || this.#context.stopping.aborted) return [];
    if (!this.#isWatching) this.#watch();
    if (performance.now() > this.#doubtedAtMs + TRUST_FOR_MS) this.#doubt();
    this.#waiting++;
    const begun = await this.#takesOf(queue).join(wish, hangUp);
    this.#waiting--;
    this.#taken.inc(begun.length);
    return begun;
  }

  /**
   * The queue as it was last read, for a take that waits long enough. The script that gives tasks checks its version.
   * It is read again soon, and if it no longer pulls, or cannot be read, its takes end.
   */
  knownQueue(name: string, { waitMs }: Wish): Queue | undefined {
    const takes = this.#byQueue.get(name);
    if (!takes || takes.isDismissed || waitMs <= RECHECK_MS) return undefined;
    if (this.#unchecked.size === 0) setTimeout(() => void this.#checkAll(), RECHECK_MS).unref();
    this.#unchecked.add(takes);
    return takes.supply.queue;
  }

  isDismissed(name: string): boolean {
    return this.#byQueue.get(name)?.isDismissed ?? false;
  }

  lookAgain(): void {
    for (const takes of this.#byQueue.values()) takes.lookAgain();
  }

  #takesOf(queue: Queue): WaitingTakes {
    const known = this.#byQueue.get(queue.name);
    known?.noteQueue(queue);
    if (known) return known;
    const context = { ...this.#context, holder: this.#name };
    const takes: WaitingTakes = new WaitingTakes(
      new Supply(context, queue, () => takes.lookAgain()),
      context.store.clock,
    );
    this.#byQueue.set(queue.name, takes);
    void takes.run(this.#context.stopping, () => this.#byQueue.delete(queue.name));
    return takes;
  }

  async #checkAll(): Promise<void> {
    const all = [...this.#unchecked];
    this.#unchecked.clear();
    for (const some of chunks(all, QUEUES_AT_ONCE)) {
      const names = some.map(({ supply }) => supply.queue.name);
      const queues = await readQueues(this.#context.store, names).catch(() => []);
      for (const [index, takes] of some.entries()) takes.noteQueue(queues[index]);
    }
  }

  #doubt(): void {
    this.#doubtedAtMs = performance.now();
    for (const takes of this.#byQueue.values()) takes.doubt();
  }

  /** From the first take on, so that an api which gets none hears nothing. */
  #watch(): void {
    const { store, stopping } = this.#context;
    this.#isWatching = true;
    const hear = (partition: number, { queue, priority, atMs }: Timer): void => {
      const takes = this.#byQueue.get(queue);
      takes?.supply.shards.hear({ partition, priority }, atMs);
      takes?.lookAgain();
    };
    void watchTimers(store, "pull_due", hear, stopping, () => this.#doubt());
    void watchPermits(store, this.#name, (queue) => this.#byQueue.get(queue)?.lookAgain(), stopping);
  }
}
