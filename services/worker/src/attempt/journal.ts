import { isLimited, MINUTE_MS, readableId } from "@belfry/shared/model";
import { counter, gauge, histogram, type Log } from "@belfry/shared/platform";
import type { AttemptCounts, Result } from "@belfry/shared/store";
import type { StartedTask } from "../delivery/deliverer.ts";
import type { Leases } from "./leases.ts";

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800];

const TOLD = {
  succeeded: "an attempt succeeded",
  retry: "an attempt failed",
  snoozed: "an attempt was snoozed",
  open: "an attempt was left open",
};

/** Counts and logs the attempts whose results the store has taken. */
export class Journal {
  readonly #log: Log;
  readonly #counts: AttemptCounts;
  readonly #attempts = counter("belfry_attempts_total", "Attempts, by what became of their task.", {
    outcome: ["succeeded", "retry", "dead", "snoozed", "open", "withdrawn"],
  });
  readonly #lateness = histogram("belfry_lateness_seconds", "From an attempt's due time to its start.", SECONDS, {
    limited: ["false", "true"],
  });
  readonly #duration = histogram(
    "belfry_attempt_duration_seconds",
    "From an attempt's start to the target's answer.",
    SECONDS,
  );
  readonly #shortages = counter(
    "belfry_worker_shortages_total",
    "Requests that were put off because this worker had no file, port or memory for them.",
  );
  readonly #bundles = histogram(
    "belfry_bundle_tasks",
    "Tasks in a request of a queue that bundles.",
    [1, 3, 10, 30, 100, 300],
  );
  #warnedAtMs = Number.NEGATIVE_INFINITY;

  constructor(log: Log, counts: AttemptCounts, leases: Leases) {
    this.#counts = counts;
    this.#log = log;
    gauge(
      "belfry_attempts_in_progress",
      "Attempts that this worker has begun and not yet recorded.",
      () => leases.size,
    );
  }

  note(started: StartedTask, ended: Result["ended"]): void {
    if (!started.task.spec.notice) this.#count(started, ended);
    if (ended?.errorClass === "shortage") this.#noteShortage(ended.attempt.error);
    if (ended) this.#write(started, ended);
  }

  noteBundle(tasks: number): void {
    this.#bundles.observe(tasks);
  }

  #noteShortage(error: string | undefined): void {
    this.#shortages.inc();
    if (performance.now() < this.#warnedAtMs + MINUTE_MS) return;
    this.#warnedAtMs = performance.now();
    this.#log.warn(`Tasks are put off, and use no attempt: ${error}. Raise the limit, or add workers.`);
  }

  #count({ task, queue, queueName, startedAtMs }: StartedTask, ended: Result["ended"]): void {
    this.#attempts.inc({ outcome: ended?.verdict.kind ?? "withdrawn" });
    if (!ended) return;
    // A task that was created with a time in the past could not have started before it was created, nor any
    // before its group, its hours or its bundle let it go.
    const lateMs = startedAtMs - Math.max(task.dueAtMs, task.createdAtMs, task.letGoAtMs ?? 0, task.freeFromMs ?? 0);
    const limited = queue !== undefined && isLimited(queue.settings);
    this.#counts.add(queueName, ended, limited ? undefined : lateMs);
    this.#lateness.observe({ limited: String(limited) }, lateMs / 1000);
    this.#duration.observe(ended.attempt.durationMs / 1000);
  }

  #write({ task, queueName }: StartedTask, ended: NonNullable<Result["ended"]>): void {
    const { kind } = ended.verdict;
    if (kind !== "dead" && !this.#log.isLevelEnabled("debug")) return;
    const fields = {
      queue: queueName,
      taskId: readableId(task.id),
      attempt: task.attemptsEnded + 1,
      traceparent: task.spec.traceparent,
      status: ended.attempt.status,
      error: ended.errorClass,
    };
    if (kind === "dead") this.#log.warn(fields, "a task's last attempt failed");
    else this.#log.debug(fields, TOLD[kind]);
  }
}
