import { sendBatches, untilDone } from "./batches.ts";
import type { ItemResult } from "./errors.ts";
import { checkAll, type Schema, type Stored, type Typed } from "./schema.ts";
import { path, type Transport } from "./transport.ts";
import type { BulkResult, InGroup, Listing, NewSchedule, Schedule, Task, Time } from "./types.ts";

export class Schedules<Payload = unknown> {
  readonly #transport: Transport;
  readonly #path: string;
  readonly #schema: Schema | undefined;

  constructor(transport: Transport, queuePath: string, schema?: Schema) {
    this.#schema = schema;
    this.#transport = transport;
    this.#path = `${queuePath}/schedules`;
  }

  /** Creates or replaces. */
  async put(
    id: string | number,
    schedule: Typed<NewSchedule, Payload>,
    { group }: InGroup = {},
  ): Promise<Stored<Schedule, Payload>> {
    if (this.#schema) await checkAll(this.#schema, [schedule]);
    return this.#transport.json("PUT", this.#path + path`/${id}`, {
      query: { group },
      body: schedule,
      repeatable: true,
    });
  }

  /** The paths of the fields that `put` would change, masked ones included. */
  async compare(
    id: string | number,
    schedule: Typed<NewSchedule, Payload>,
    { group }: InGroup = {},
  ): Promise<string[]> {
    const call = { query: { group, dryRun: true }, body: schedule, repeatable: true };
    return (await this.#transport.json<{ changed: string[] }>("PUT", this.#path + path`/${id}`, call)).changed;
  }

  /** Any number of them. If some fail, it stores the rest and throws a BatchError. With `ifAbsent` it replaces none. */
  async putMany(
    schedules: Iterable<Typed<NewSchedule, Payload> & { id: string | number }>,
    { ifAbsent, dryRun }: { ifAbsent?: boolean; dryRun?: boolean } = {},
  ): Promise<ItemResult[]> {
    const all = [...schedules];
    if (this.#schema) await checkAll(this.#schema, all);
    return sendBatches(this.#transport, `${this.#path}/batch`, "schedules", all, {
      headers: { "if-none-match": ifAbsent ? "*" : undefined },
      query: { dryRun: dryRun || undefined },
    });
  }

  async get(id: string | number, { group }: InGroup = {}): Promise<Stored<Schedule, Payload>> {
    return this.#transport.json("GET", this.#path + path`/${id}`, { query: { group } });
  }

  list(filter: { tag?: string } & InGroup = {}): Listing<Stored<Schedule, Payload>> {
    return this.#transport.pages(this.#path, filter);
  }

  /** Its last 20 tasks that are still stored, newest first. */
  async runs(id: string | number, { group }: InGroup = {}): Promise<Task[]> {
    const route = this.#path + path`/${id}/runs`;
    return (await this.#transport.json<{ items: Task[] }>("GET", route, { query: { group } })).items;
  }

  async pause(id: string | number, { group }: InGroup = {}): Promise<Stored<Schedule, Payload>> {
    return this.#transport.json("POST", this.#path + path`/${id}/pause`, { query: { group }, repeatable: true });
  }

  async resume(id: string | number, { group }: InGroup = {}): Promise<Stored<Schedule, Payload>> {
    return this.#transport.json("POST", this.#path + path`/${id}/resume`, { query: { group }, repeatable: true });
  }

  /** Runs it once, now. */
  async trigger(id: string | number, { group }: InGroup = {}): Promise<Task> {
    return this.#transport.json("POST", this.#path + path`/${id}/trigger`, { query: { group } });
  }

  /** Creates the occurrences of a past stretch that are not stored. A dry run counts among the first 10,000. */
  async backfill(
    id: string | number,
    stretch: { from: Time; to: Time; timezone?: string; dryRun?: boolean },
    { group }: InGroup = {},
  ): Promise<BulkResult> {
    const call = { query: { group }, body: stretch, repeatable: true };
    return untilDone(() => this.#transport.json("POST", this.#path + path`/${id}/backfill`, call), stretch.dryRun);
  }

  async delete(id: string | number, { group }: InGroup = {}): Promise<void> {
    await this.#transport.json("DELETE", this.#path + path`/${id}`, { query: { group } });
  }

  deleteMany(which: ({ ids: string[] } | { tag: string } | Required<InGroup>) & InGroup): Promise<BulkResult> {
    return untilDone(() => this.#transport.json("POST", `${this.#path}/delete`, { body: which, repeatable: true }));
  }
}
