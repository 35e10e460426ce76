import { Groups } from "./groups.ts";
import { Schedules } from "./schedules.ts";
import { readSecrets, rotateSecret } from "./secrets.ts";
import { Tasks } from "./tasks.ts";
import { type Call, path, type Transport } from "./transport.ts";
import type {
  Changes,
  CountedQueue,
  Duration,
  QueueSettings,
  Rotation,
  TakenTask,
  TakeOptions,
  Time,
} from "./types.ts";
import type { Handler, WorkOptions } from "./work/handler.ts";
import { work } from "./work/work.ts";

const LONGEST_TAKE_MS = 60_000;

export class QueueClient {
  readonly tasks: Tasks;
  readonly schedules: Schedules;
  readonly groups: Groups;
  readonly #transport: Transport;
  readonly #path: string;

  constructor(transport: Transport, name: string) {
    this.#transport = transport;
    this.#path = path`/v1/queues/${name}`;
    this.tasks = new Tasks(transport, this.#path);
    this.schedules = new Schedules(transport, this.#path);
    this.groups = new Groups(transport, this.#path);
  }

  get(): Promise<CountedQueue> {
    return this.#transport.json("GET", this.#path);
  }

  /** Creates it, or replaces its settings. With none, it leaves those of a queue that exists. */
  put(settings?: QueueSettings): Promise<CountedQueue> {
    return this.#transport.json("PUT", this.#path, { body: settings, repeatable: true });
  }

  /** The paths of the fields that `put` would change, masked ones included. */
  async compare(settings: QueueSettings): Promise<string[]> {
    const call = { query: { dryRun: true }, body: settings, repeatable: true };
    return (await this.#transport.json<{ changed: string[] }>("PUT", this.#path, call)).changed;
  }

  /** Changes some settings. `null` resets one. */
  update(settings: Changes<QueueSettings>): Promise<CountedQueue> {
    return this.#transport.json("PATCH", this.#path, { body: settings, repeatable: true });
  }

  pause(): Promise<CountedQueue> {
    return this.#transport.json("POST", `${this.#path}/pause`, { repeatable: true });
  }

  resume(): Promise<CountedQueue> {
    return this.#transport.json("POST", `${this.#path}/resume`, { repeatable: true });
  }

  /** With `force`, it erases the queue's tasks and schedules too. */
  async delete({ force }: { force?: boolean } = {}): Promise<void> {
    await this.#transport.json("DELETE", this.#path, { query: { force } });
  }

  /** From a pull queue. Each is an open attempt, which `belfry.attempts` ends or extends. */
  take(options: TakeOptions = {}): Promise<TakenTask[]> {
    return this.#take(options, { waitMs: options.wait ? LONGEST_TAKE_MS : 0 });
  }

  /** Runs `handler` for each task of a pull queue, until `signal` aborts. It throws if Belfry refuses to give it any. */
  work(handler: Handler, options: WorkOptions = {}): Promise<void> {
    return work(this.#transport, (body, call) => this.#take(body, call), handler, options);
  }

  async #take({ signal, ...body }: TakeOptions, call: Call): Promise<TakenTask[]> {
    const route = `${this.#path}/take`;
    return (
      await this.#transport.json<{ items: TakenTask[] }>("POST", route, { ...call, body, signal, repeatable: true })
    ).items;
  }

  async forecast(
    period: { from?: Time; to?: Time; step?: Duration; timezone?: string } = {},
  ): Promise<{ at: string; count: number }[]> {
    return (
      await this.#transport.json<{ steps: { at: string; count: number }[] }>("GET", `${this.#path}/forecast`, {
        query: period,
      })
    ).steps;
  }

  /** Newest first. */
  signingSecrets(): Promise<string[]> {
    return readSecrets(this.#transport, this.#path);
  }

  rotateSigningSecret(rotation: Rotation = {}): Promise<string[]> {
    return rotateSecret(this.#transport, this.#path, rotation);
  }
}
