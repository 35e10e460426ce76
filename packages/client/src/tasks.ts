import { sendBatches, untilDone } from "./batches.ts";
import { BelfryError, ConnectionError, type ItemResult } from "./errors.ts";
import { listing } from "./listing.ts";
import { checkAll, type Schema, type Stored, type Typed } from "./schema.ts";
import { path, type Transport } from "./transport.ts";
import type {
  BulkFilter,
  BulkResult,
  Duration,
  ErrorCount,
  Filter,
  InGroup,
  Listing,
  NewTask,
  TagCounts,
  Task,
  Trace,
  When,
} from "./types.ts";

export interface Conditions extends InGroup {
  /** Act only if the task still has this `version`. */
  ifMatch?: string;
}

export interface Keyed {
  /** Makes a call a repeat of an earlier one with the same key, as after a restart. By default each has its own. */
  idempotencyKey?: string;
}

/** Not `randomUUID`, which a page that came over plain HTTP lacks. */
export const newId = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36).padStart(7, "0")).join("");

/** The id is made before the first try, so that every try is the same request. */
const withId = (task: NewTask): NewTask & { id: string | number } => ({ ...task, id: task.id ?? newId() });

/** One for all the tries of a call, so that a late one cannot bring back a task that was cancelled meanwhile. */
const keyOf = ({ idempotencyKey = newId() }: Keyed): Record<string, string> => ({ "idempotency-key": idempotencyKey });

/** A delay counts from each try, so only a fixed time makes two tries the same. */
const isFixed = ({ runAt }: When, { ifMatch }: Conditions): boolean => Boolean(runAt) && ifMatch === undefined;

/** Belfry goes through a tag's tasks before it answers, for up to this long. */
const waitMsOf = (tasks: NewTask[]): number => (tasks.some(({ after }) => after) ? 120_000 : 0);

/** A query cannot say "no ids", and would list everything. */
const hasNoIds = ({ ids }: Filter): boolean => ids?.length === 0;
const nothing = <Item>(): Listing<Item> => listing(async () => ({ items: [], nextCursor: null }));

export class Tasks<Payload = unknown> {
  readonly #transport: Transport;
  readonly #path: string;
  readonly #schema: Schema | undefined;

  constructor(transport: Transport, queuePath: string, schema?: Schema) {
    this.#schema = schema;
    this.#transport = transport;
    this.#path = `${queuePath}/tasks`;
  }

  async create(task: Typed<NewTask, Payload>, options: Trace & Keyed = {}): Promise<Stored<Task, Payload>> {
    const { traceparent, tracestate } = options;
    const [body, headers] = [withId(task), { ...keyOf(options), traceparent, tracestate }];
    if (this.#schema) await checkAll(this.#schema, [task]);
    return this.#transport
      .json<Stored<Task, Payload>>("POST", this.#path, { body, headers, repeatable: true, waitMs: waitMsOf([task]) })
      .catch((error) => {
        if (error instanceof ConnectionError || error instanceof BelfryError) error.taskId = String(body.id);
        throw error;
      });
  }

  /** Any number of them. If some fail, it stores the rest and throws a BatchError. A `dryRun` stores nothing. */
  async createMany(
    tasks: Iterable<Typed<NewTask, Payload>>,
    { dryRun, ...keyed }: Keyed & { dryRun?: boolean } = {},
  ): Promise<ItemResult[]> {
    const all = Array.from(tasks, withId);
    if (this.#schema) await checkAll(this.#schema, all);
    return sendBatches(this.#transport, `${this.#path}/batch`, "tasks", all, {
      waitMs: waitMsOf(all),
      query: { dryRun: dryRun || undefined },
      headers: keyOf(keyed),
    });
  }

  /** Creates or replaces. */
  async put(
    id: string | number,
    task: Typed<NewTask, Payload> & { maxWait?: Duration },
    options: Conditions & Trace & Keyed & { ifAbsent?: boolean } = {},
  ): Promise<Stored<Task, Payload>> {
    if (this.#schema) await checkAll(this.#schema, [task]);
    const headers = {
      ...keyOf(options),
      "if-match": options.ifMatch,
      "if-none-match": options.ifAbsent ? "*" : undefined,
      traceparent: options.traceparent,
      tracestate: options.tracestate,
    };
    return this.#transport.json("PUT", this.#path + path`/${id}`, {
      body: task,
      query: { group: options.group },
      headers,
      repeatable: isFixed(task, options) && !options.ifAbsent,
      waitMs: waitMsOf([task]),
    });
  }

  async get(id: string | number, { group }: InGroup = {}): Promise<Stored<Task, Payload>> {
    return this.#transport.json("GET", this.#path + path`/${id}`, { query: { group } });
  }

  /** Gives it a new time, a new priority, or both. */
  async move(
    id: string | number,
    when: When & { spread?: boolean; priority?: number },
    options: Conditions = {},
  ): Promise<Stored<Task, Payload>> {
    return this.#transport.json("PATCH", this.#path + path`/${id}`, {
      body: when,
      query: { group: options.group },
      headers: { "if-match": options.ifMatch },
      repeatable: isFixed(when, options),
    });
  }

  /** With `force`, an attempt in progress is accepted as the last. With `final`, the id stays closed to new tasks. */
  async cancel(
    id: string | number,
    { force, final, group, ifMatch }: Conditions & { force?: boolean; final?: boolean } = {},
  ): Promise<Stored<Task, Payload>> {
    return this.#transport.json("DELETE", this.#path + path`/${id}`, {
      query: { force, final, group },
      headers: { "if-match": ifMatch },
      repeatable: true,
    });
  }

  /** For a dead or expired task. */
  async redrive(id: string | number, conditions: Conditions = {}): Promise<Stored<Task, Payload>> {
    return this.#again(path`/${id}/redrive`, conditions);
  }

  /** For a succeeded one. */
  async replay(id: string | number, conditions: Conditions = {}): Promise<Stored<Task, Payload>> {
    return this.#again(path`/${id}/replay`, conditions);
  }

  #again(route: string, { group, ifMatch }: Conditions): Promise<Stored<Task, Payload>> {
    return this.#transport.json("POST", this.#path + route, { query: { group }, headers: { "if-match": ifMatch } });
  }

  /** With `order: "newest"` it has only finished tasks, the last to finish first. */
  list(filter: Filter & { order?: "newest" } = {}): Listing<Stored<Task, Payload>> {
    return hasNoIds(filter) ? nothing() : this.#transport.pages(this.#path, filter);
  }

  /** Counts those that have a tag, by state. */
  async count(tag: string): Promise<TagCounts> {
    return this.#transport.json("GET", this.#path.replace(/tasks$/, "tags") + path`/${tag}`);
  }

  /** Counts the dead tasks, or those of `state`, by the kind of their last error. A kind may come once on each page. */
  errors(filter: Filter = {}): Listing<ErrorCount> {
    const route = this.#path.replace(/tasks$/, "errors");
    if (hasNoIds(filter)) return nothing();
    return listing(({ cursor }) => this.#transport.json("GET", route, { query: { ...filter, cursor } }));
  }

  cancelMany(filter: BulkFilter): Promise<BulkResult & { running: number }> {
    return this.#bulk("cancel", filter);
  }

  redriveMany(filter: BulkFilter & { spread?: Duration }): Promise<BulkResult> {
    return this.#upToNow("redrive", filter);
  }

  /** `gone` counts those whose payload was dropped. */
  replayMany(filter: BulkFilter & { spread?: Duration }): Promise<BulkResult & { gone: number }> {
    return this.#upToNow("replay", filter);
  }

  /** Without `finishedTo` it stops at the tasks that have ended by Belfry's present time, so that none runs twice. */
  async #upToNow<Reply extends BulkResult>(action: string, filter: BulkFilter): Promise<Reply> {
    if (filter.finishedTo) return this.#bulk(action, filter);
    // As it was given first, so that Belfry refuses a filter with no condition.
    const counted = await this.#bulk<Reply>(action, { ...filter, dryRun: true });
    if (filter.dryRun || !(counted.hasMore || counted.count > 0)) return counted;
    const { now } = await this.#transport.json<{ now: string }>("GET", "/v1/clock");
    return this.#bulk(action, { ...filter, finishedTo: now });
  }

  purge(filter: BulkFilter & Required<Pick<Filter, "state">>): Promise<BulkResult> {
    return this.#bulk("purge", filter);
  }

  #bulk<Reply extends BulkResult>(action: string, filter: BulkFilter): Promise<Reply> {
    const body = { ...filter, limit: filter.dryRun ? 10_000 : undefined };
    return untilDone(
      () => this.#transport.json<Reply>("POST", `${this.#path}/${action}`, { body, repeatable: true }),
      filter.dryRun,
    );
  }
}
