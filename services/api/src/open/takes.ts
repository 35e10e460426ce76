import { Problem } from "@belfry/shared/input";
import { limits, type Queue } from "@belfry/shared/model";
import { counter, gauge, randomText } from "@belfry/shared/platform";
import { watchPermits, watchPullDue } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { type Begun, Supply } from "./supply.ts";
import { TakeLine, type Wish } from "./take-line.ts";

/** A cluster can lose a message and stay connected. So a new take has all due times read again, at most this often. */
const TRUST_FOR_MS = 10_000;

const TOO_MANY = new Problem(
  "overloaded",
  `${limits.waitingTakes} takes are waiting on this api, which is the limit. Ask for more tasks with each, or add an api.`,
);

/** This api's takes, in a line for each queue. Scripts tell it when tasks come due, so it never polls. */
export class Takes {
  readonly #context: Pick<ApiContext, "store" | "log" | "stopping">;
  readonly #lines = new Map<string, TakeLine>();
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

  queueWithBacklog(name: string): Queue | undefined {
    const supply = this.#lines.get(name)?.supply;
    return supply && supply.restMs <= 0 ? supply.queue : undefined;
  }

  lookAgain(): void {
    for (const line of this.#lines.values()) line.lookAgain();
  }

  #lineOf(queue: Queue): TakeLine {
    const known = this.#lines.get(queue.name);
    known?.supply.noteQueue(queue);
    if (known) return known;
    const { store, log } = this.#context;
    const line = new TakeLine(new Supply({ store, log, name: this.#name }, queue), store.clock);
    this.#lines.set(queue.name, line);
    void line.run(this.#context.stopping, () => this.#lines.delete(queue.name));
    return line;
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
