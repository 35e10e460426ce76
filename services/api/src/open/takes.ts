import { Problem } from "@belfry/shared/input";
import { limits, type Queue } from "@belfry/shared/model";
import { chunks, counter, gauge, randomText } from "@belfry/shared/platform";
import { readQueues, watchPermits, watchPullDue } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { type Begun, Supply } from "./supply.ts";
import { TakeLine, type Wish } from "./take-line.ts";

/** A cluster can lose a message and stay connected. So a new take has all due times read again, at most this often. */
const TRUST_FOR_MS = 10_000;

/** A take that waits begins with the queue as it was last read. Those that come within this time share one new reading. */
const RECHECK_MS = 500;
const QUEUES_AT_ONCE = 200;

const TOO_MANY = new Problem(
  "overloaded",
  `${limits.waitingTakes} takes are waiting on this api, which is the limit. Ask for more tasks with each, or add an api.`,
);

/** This api's takes, in a line for each queue. Scripts tell it when tasks come due, so it never polls. */
export class Takes {
  readonly #context: Pick<ApiContext, "store" | "log" | "stopping">;
  readonly #lines = new Map<string, TakeLine>();
  readonly #unchecked = new Set<TakeLine>();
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
    const begun = await this.#lineOf(queue).join(wish, hangUp);
    this.#waiting--;
    this.#taken.inc(begun.length);
    return begun;
  }

  /**
   * The queue as it was last read, for a take that waits long enough. The script that gives tasks checks its version.
   * It is read again soon, and if it no longer pulls, or cannot be read, its takes end.
   */
  knownQueue(name: string, { waitMs }: Wish): Queue | undefined {
    const line = this.#lines.get(name);
    if (!line || line.isDismissed || waitMs <= RECHECK_MS) return undefined;
    if (this.#unchecked.size === 0) setTimeout(() => void this.#checkAll(), RECHECK_MS).unref();
    this.#unchecked.add(line);
    return line.supply.queue;
  }

  isDismissed(name: string): boolean {
    return this.#lines.get(name)?.isDismissed ?? false;
  }

  lookAgain(): void {
    for (const line of this.#lines.values()) line.lookAgain();
  }

  #lineOf(queue: Queue): TakeLine {
    const known = this.#lines.get(queue.name);
    known?.noteQueue(queue);
    if (known) return known;
    const { store, log } = this.#context;
    const line = new TakeLine(new Supply({ store, log, name: this.#name }, queue), store.clock);
    this.#lines.set(queue.name, line);
    void line.run(this.#context.stopping, () => this.#lines.delete(queue.name));
    return line;
  }

  async #checkAll(): Promise<void> {
    const lines = [...this.#unchecked];
    this.#unchecked.clear();
    for (const some of chunks(lines, QUEUES_AT_ONCE)) {
      const names = some.map(({ supply }) => supply.queue.name);
      const queues = await readQueues(this.#context.store, names).catch(() => []);
      for (const [index, line] of some.entries()) line.noteQueue(queues[index]);
    }
  }

  #doubt(): void {
    this.#doubtedAtMs = performance.now();
    for (const line of this.#lines.values()) line.doubt();
  }

  /** From the first take on, so that an api which gets none hears nothing. */
  #watch(): void {
    const { store, stopping } = this.#context;
    this.#isWatching = true;
    const hear = (queue: string, partition: number, atMs: number): void => {
      const line = this.#lines.get(queue);
      line?.supply.shards.hear(partition, atMs);
      line?.lookAgain();
    };
    void watchPullDue(store, hear, () => this.#doubt(), stopping);
    void watchPermits(store, this.#name, (queue) => this.#lines.get(queue)?.lookAgain(), stopping);
  }
}
