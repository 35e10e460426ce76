import {
  afterFailure,
  type ErrorClass,
  isLimited,
  limits,
  type Queue,
  readableId,
  retryPolicy,
  type Shard,
  shardKey,
  type Verdict,
} from "@belfry/shared/model";
import { reportEndings } from "@belfry/shared/permits";
import { coalesce, counter, groupBy } from "@belfry/shared/platform";
import {
  AttemptCounts,
  type Extended,
  type Extension,
  extend,
  finish,
  type Holding,
  QueueCache,
  type Result,
  readQueue,
  readRecords,
  SCRIPT_BYTES,
  SCRIPT_TASKS,
} from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { traceReports } from "./trace-reports.ts";

const REFUSED = { kind: "dead", reason: "refused" } as const;

export interface Report {
  verdict: Exclude<Verdict, { kind: "open" }>;
  error?: string;
  errorClass?: ErrorClass;
  /** JSON text. */
  result?: string;
}

export type Ending = Result & { ended: NonNullable<Result["ended"]> };

/** Records what the holders of open attempts report. Those that come together share scripts. */
export class Reports {
  readonly #context: ApiContext;
  readonly #queues: QueueCache;
  readonly #counts: AttemptCounts;
  readonly #reports = counter(
    "belfry_reports_total",
    "Open attempts that have ended by a report, by what became of their task.",
    {
      outcome: ["succeeded", "retry", "dead", "snoozed"],
    },
  );
  readonly #end: (shard: Shard, ending: Ending) => Promise<boolean>;
  readonly #extend: (shard: Shard, extension: Extension) => Promise<Extended | false>;
  /** What a task's retry policy makes of a failure. Undefined if the task is gone. */
  readonly #judge: (queue: string, holding: Holding) => Promise<Report["verdict"] | undefined>;
  readonly #tellLimiter: (queue: Queue, ended: Ending["ended"]) => Promise<unknown>;

  constructor(context: ApiContext) {
    const { store } = context;
    this.#context = context;
    this.#queues = new QueueCache(store);
    this.#counts = new AttemptCounts(store);
    void this.#counts.flush(context.stopping);
    this.#end = coalesce({
      keyOf: shardKey,
      maxItems: SCRIPT_TASKS,
      bytes: { max: SCRIPT_BYTES, of: ({ json }: Ending) => json?.length ?? 0 },
      run: (shard: Shard, endings: Ending[]) => this.#record(shard, endings),
    });
    this.#extend = coalesce({
      keyOf: shardKey,
      maxItems: SCRIPT_TASKS,
      run: (shard: Shard, extensions: Extension[]) => extend(store, shard, extensions, extensions.length),
    });
    this.#judge = coalesce({
      keyOf: String,
      maxItems: limits.batchTasks,
      async run(name: string, holdings: Holding[]) {
        const [queue, tasks] = await Promise.all([readQueue(store, name), readRecords(store, holdings)]);
        return tasks.map(
          (task) =>
            task &&
            afterFailure(retryPolicy(queue?.settings.retry, task.spec.retry), task.attemptsEnded + 1, Math.random),
        );
      },
    });
    this.#tellLimiter = coalesce({
      keyOf: ({ name }: Queue) => name,
      maxItems: Number.POSITIVE_INFINITY,
      run: (queue: Queue, all: Ending["ended"][]) => reportEndings(store, queue, all).then(() => []),
    });
  }

  /** False if the attempt is over, and did not end by such a report. */
  end({ queue, id, token, startedAtMs }: Holding, { verdict, error, errorClass, result }: Report): Promise<boolean> {
    const { keys, clock } = this.#context.store;
    const attempt = { startedAtMs, durationMs: Math.max(0, Math.round(clock.nowMs() - startedAtMs)), error };
    return this.#end(keys.shardOf(queue, id), { id, token, json: result, ended: { verdict, attempt, errorClass } });
  }

  /** As `end`. The task's retry policy gives the verdict, if it `mayRetry`. */
  async fail(holding: Holding, failure: Pick<Report, "error" | "errorClass">, mayRetry = true): Promise<boolean> {
    const verdict = mayRetry ? await this.#judge(holding.queue, holding) : REFUSED;
    return verdict !== undefined && this.end(holding, { verdict, ...failure });
  }

  /** Undefined if the attempt is over. */
  async extend(
    { queue, id, token, startedAtMs }: Holding,
    leaseMs: number,
    progress?: string,
  ): Promise<Extended | undefined> {
    const { keys, clock } = this.#context.store;
    // An advance of a test clock lapses no lease.
    const openUntilMs = clock.isTest ? undefined : startedAtMs + limits.openMs;
    return (await this.#extend(keys.shardOf(queue, id), { id, token, leaseMs, openUntilMs, progress })) || undefined;
  }

  async #record(shard: Shard, endings: Ending[]): Promise<boolean[]> {
    const { store, deadLetterTopic, tracing } = this.#context;
    const { facts, finished } = await finish(store, shard, endings, { deadLetterTopic, areReports: true });
    const having = (wanted: string): Ending[] => endings.filter((_, index) => finished[index]?.outcome === wanted);
    // They are recorded, whatever becomes of this.
    await this.#note(shard, having("recorded"), facts.queueVersion).catch(() => undefined);
    if (tracing) void traceReports(store, tracing, shard.queue, having("recorded")).catch(() => undefined);
    const left = having("no-room");
    const later = left.length > 0 ? await this.#record(shard, left) : [];
    return finished.map(({ outcome }) => (outcome === "no-room" ? (later.shift() as boolean) : outcome !== "stale"));
  }

  async #note({ queue: name }: Shard, endings: Ending[], queueVersion: number): Promise<void> {
    for (const { id, ended } of endings) {
      this.#counts.add(name, ended);
      if (ended.verdict.kind === "dead")
        this.#context.log.warn(
          { queue: name, taskId: readableId(id), error: ended.errorClass },
          "a task's last attempt failed",
        );
    }
    for (const [outcome, some] of groupBy(endings, ({ ended }) => ended.verdict.kind))
      this.#reports.inc({ outcome }, some.length);
    const queue = this.#queues.peek(name, queueVersion) ?? (await this.#queues.refresh(name));
    if (queue && isLimited(queue.settings))
      await Promise.all(endings.map(({ ended }) => this.#tellLimiter(queue, ended)));
  }
}
