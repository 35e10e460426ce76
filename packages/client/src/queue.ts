import { Groups } from "./groups.ts";
import type { HandlerOptions } from "./receive/answer.ts";
import { handler, nodeHandler, type Receive } from "./receive/handlers.ts";
import { Schedules } from "./schedules.ts";
import { parse, type Schema, type Typed } from "./schema.ts";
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

/** Tasks are given a `Payload`, and handlers get what its schema has `Parsed` of that. */
export class QueueClient<Payload = unknown, Parsed = Payload> {
  readonly tasks: Tasks<Payload>;
  readonly schedules: Schedules<Payload>;
  readonly groups: Groups;
  readonly #transport: Transport;
  readonly #path: string;

  readonly #schema: Schema<unknown, Parsed> | undefined;

  constructor(transport: Transport, name: string, schema?: Schema<Payload, Parsed>) {
    if (schema && typeof schema["~standard"]?.validate !== "function")
      throw new TypeError("schema must be a Standard Schema, such as one of zod 3.24 or later.");
    this.#schema = schema;
    this.#transport = transport;
    this.#path = path`/v1/queues/${name}`;
    this.tasks = new Tasks(transport, this.#path, schema);
    this.schedules = new Schedules(transport, this.#path, schema);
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
  take(options: TakeOptions = {}): Promise<Typed<TakenTask, Payload>[]> {
    return this.#take(options, { waitMs: options.wait ? LONGEST_TAKE_MS : 0 }) as Promise<Typed<TakenTask, Payload>[]>;
  }

  /** Runs `handle` for each task of a pull queue, until `signal` aborts. It throws if Belfry refuses to give it any. */
  work(handle: Handler<Parsed>, options: WorkOptions = {}): Promise<void> {
    const [schema, untyped] = [this.#schema, handle as Handler];
    const checking: Handler = async (task, context) =>
      untyped({ ...task, payload: await parse(schema as Schema, task.payload) }, context);
    return work(this.#transport, (body, call) => this.#take(body, call), schema ? checking : untyped, options);
  }

  /** A function from a `Request` to a `Response`. It verifies the delivery, parses it, and unpacks a bundle. */
  handler(options: HandlerOptions, handle: Receive<Parsed>): ReturnType<typeof handler> {
    return handler({ ...options, schema: this.#schema }, handle);
  }

  /** The same for Node's own request and response. */
  nodeHandler(options: HandlerOptions, handle: Receive<Parsed>): ReturnType<typeof nodeHandler> {
    return nodeHandler({ ...options, schema: this.#schema }, handle);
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
