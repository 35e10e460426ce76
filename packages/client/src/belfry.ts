import { Attempts } from "./attempts.ts";
import { BelfryError } from "./errors.ts";
import { QueueClient } from "./queue.ts";
import type { Schema } from "./schema.ts";
import { type Options, path, Transport } from "./transport.ts";
import type {
  AuditEntry,
  AuditFilter,
  Caller,
  Changes,
  Cluster,
  Duration,
  Explanation,
  Key,
  Listing,
  NewKey,
  Overview,
  Queue,
  Quota,
  Rule,
  Task,
  Time,
} from "./types.ts";

const LONGEST_ADVANCE_MS = 4 * 60_000;

export class Belfry {
  readonly attempts: Attempts;
  readonly #transport: Transport;

  constructor(options: Options = {}) {
    this.#transport = new Transport(options);
    this.attempts = new Attempts(this.#transport);
  }

  /** It sends nothing. A queue comes to exist by its `put`, or with its first task or schedule. */
  queue<Payload = unknown, Parsed = Payload>(
    name: string,
    options?: { schema?: Schema<Payload, Parsed> },
  ): QueueClient<Payload, Parsed> {
    if (options && "~standard" in options) throw new TypeError("Give the schema as { schema }.");
    return new QueueClient(this.#transport, name, options?.schema);
  }

  listQueues(filter: { prefix?: string } = {}): Listing<Queue> {
    return this.#transport.pages("/v1/queues", filter);
  }

  /** In any queue. */
  findTasks(by: { id?: string; tag?: string; group?: string }): Listing<Task> {
    return this.#transport.pages("/v1/tasks", by);
  }

  async previewSchedule(rule: Rule & { after?: Time; count?: number }): Promise<string[]> {
    return (await this.explainSchedule(rule)).next;
  }

  /** The same times, with the rule in English and any warnings. */
  explainSchedule(
    rule: Rule & { after?: Time; count?: number },
  ): Promise<Explanation & { next: string[]; timezone: string }> {
    return this.#transport.json("POST", "/v1/schedule-preview", { body: rule, repeatable: true });
  }

  overview(): Promise<Overview> {
    return this.#transport.json("GET", "/v1/overview");
  }

  /** Holds every queue. */
  async pause(): Promise<void> {
    await this.#transport.json("POST", "/v1/pause", { repeatable: true });
  }

  async resume(): Promise<void> {
    await this.#transport.json("POST", "/v1/resume", { repeatable: true });
  }

  /** Who changed what, newest first. */
  audit(filter: AuditFilter = {}): Listing<AuditEntry> {
    return this.#transport.pages("/v1/audit", filter);
  }

  /** The time by which tasks come due. */
  clock(): Promise<{ now: string; test: boolean }> {
    return this.#transport.json("GET", "/v1/clock");
  }

  /** Moves a test clock, and answers when all that was pushed on the way has been delivered. */
  advanceClock(goal: { by?: Duration; to?: Time; timezone?: string }): Promise<{ now: string }> {
    return this.#transport.json("POST", "/v1/clock/advance", { body: goal, waitMs: LONGEST_ADVANCE_MS });
  }

  /** What this key may do. */
  me(): Promise<Caller> {
    return this.#transport.json("GET", "/v1/me");
  }

  cluster(): Promise<Cluster> {
    return this.#transport.json("GET", "/v1/cluster");
  }

  /** Has an api that stands by migrate the store, which shuts out every process of an older release. */
  upgrade(): Promise<{ format: number; previousFormat: number }> {
    return this.#transport.json("POST", "/v1/cluster/upgrade", { repeatable: true });
  }

  /** The secret is shown only this once. */
  createKey(key: NewKey): Promise<Key & { secret: string; warning?: string }> {
    return this.#transport.json("POST", "/v1/keys", { body: key });
  }

  listKeys(): Listing<Key> {
    return this.#transport.pages("/v1/keys");
  }

  /** `null` takes a limit away, and `quota` merges by field. */
  async updateKey(
    id: string,
    changes: Changes<{ expiresAt: Time; timezone: string; quota: Changes<Quota> }>,
  ): Promise<Key> {
    return this.#transport.json("PATCH", path`/v1/keys/${id}`, { body: changes, repeatable: true });
  }

  async revokeKey(id: string): Promise<void> {
    await this.#transport.json("DELETE", path`/v1/keys/${id}`);
  }

  /** False while the api cannot reach Redis. It throws if the api itself does not answer. */
  isReady(): Promise<boolean> {
    return this.#transport.json("GET", "/readyz", { repeatable: false }).then(
      () => true,
      (error) => (error instanceof BelfryError && error.status === 503 ? false : Promise.reject(error)),
    );
  }

  /** In Prometheus's text format. */
  metrics(): Promise<string> {
    return this.#transport.text("GET", "/metrics");
  }
}
