import { type Content, RawJson, type Retry } from "@belfry/client";
import { DEFAULT_PRIORITY } from "@belfry/shared/model";
import type { Row } from "../row.ts";

/** A job's or a job scheduler's hash in Redis. */
export type Stored = Record<string, string | undefined>;

export interface Mapping {
  /** The payload is `{name, data}`, and not the data alone. */
  envelope?: boolean;
  timezone?: string;
  /** Belfry's priority for one of BullMQ's. */
  levelOf(priority: number): number | undefined;
  /** Counts something that Belfry has no equivalent of. */
  lacks(what: string): void;
}

interface JobOptions {
  attempts?: number;
  backoff?: number | { type?: string; delay?: number; jitter?: number };
  [more: string]: unknown;
}

/** BullMQ stores some options under short names. */
const UNMAPPED: [names: string[], what: string][] = [
  [["lifo"], "last in, first out"],
  [["parent"], "a parent in a flow (the job is copied without that link)"],
  [["de", "deduplication", "debounce"], "deduplication (use the task's id, or PUT)"],
  [["removeOnComplete", "removeOnFail"], "removeOnComplete or removeOnFail (use the queue's retention)"],
];

function retryOf({ attempts, backoff }: JobOptions, made: number, { lacks }: Mapping): Retry {
  if (!attempts) return { maxAttempts: 1 };
  const maxAttempts = Math.min(10_000, Math.max(1, attempts - made));
  const { type = "fixed", delay = 0, jitter = 0 } = typeof backoff === "number" ? { delay: backoff } : (backoff ?? {});
  if (type === "fixed" || type === "exponential") {
    const factor = type === "fixed" ? 1 : 2;
    const waitMs = Math.min(Math.round(delay * factor ** made), 365 * 86_400_000);
    return { maxAttempts, initialDelay: `${waitMs}ms`, factor, maxDelay: "365d", jitter: jitter > 0 };
  }
  lacks("a custom backoff (here the queue's applies)");
  return { maxAttempts };
}

/** 0 is none, which in BullMQ goes before every other. */
const priorityOf = ({ priority, opts = "{}" }: Stored): number => Number(priority ?? JSON.parse(opts).priority ?? 0);

/** Gives the priorities that a queue uses five levels, in the same order. They begin at the default if there is room behind it. */
export function levelsOf(used: Set<number>): Mapping["levelOf"] {
  const sorted = [...used].sort((a, b) => a - b);
  return (priority) => {
    const rank = Math.max(
      0,
      sorted.findLastIndex((other) => other <= priority),
    );
    const level =
      sorted.length > 5 ? 1 + Math.ceil((4 * rank) / (sorted.length - 1)) : Math.min(3, 6 - sorted.length) + rank;
    return level === DEFAULT_PRIORITY ? undefined : level;
  };
}

function contentOf(stored: Stored, mapping: Mapping): Content {
  const { name = "", data = "{}", opts = "{}", atm = "0" } = stored;
  const options: JobOptions = JSON.parse(opts);
  for (const [names, what] of UNMAPPED) if (names.some((option) => options[option])) mapping.lacks(what);
  return {
    payload: new RawJson(mapping.envelope ? `{"name":${JSON.stringify(name)},"data":${data}}` : data),
    tags: name ? [`name:${name}`] : undefined,
    priority: mapping.levelOf(priorityOf(stored)),
    retry: retryOf(options, Number(atm), mapping),
  };
}

export function jobRow(id: string, job: Stored, runAt: number, mapping: Mapping): Row {
  return { where: `job ${id}`, task: { id, runAt, ...contentOf(job, mapping) } };
}

/** BullMQ counts a run when it adds its job. `takesNext` says that the last such job is left to the schedule, and not copied. */
export function schedulerRows(
  id: string,
  scheduler: Stored,
  nextAtMs: number,
  takesNext: boolean,
  mapping: Mapping,
): Row[] {
  const { pattern, every, tz, startDate, endDate, limit, ic } = scheduler;
  const where = `job scheduler ${id}`;
  // Those keep their data only in their next job, which is copied.
  if (!ic) return [{ where, error: "it is a repeatable job of an older BullMQ; make it a job scheduler first" }];
  const maxRuns = limit ? Number(limit) - Number(ic) + Number(takesNext) : undefined;
  if (maxRuns !== undefined && maxRuns <= 0) {
    mapping.lacks("a job scheduler that has reached its limit, which is not copied");
    return [];
  }
  if (pattern && !tz && !mapping.timezone)
    return [
      { where, error: "its pattern is in the zone of BullMQ's worker, which Redis does not know; give --timezone" },
    ];
  const timeOf = (text?: string): number | string | undefined => (text && /^\d+$/.test(text) ? Number(text) : text);
  const rule = pattern
    ? { cron: pattern, timezone: tz, startAt: timeOf(startDate) }
    : { every: `${every}ms`, startAt: nextAtMs };
  return [{ where, schedule: { id, ...rule, endAt: timeOf(endDate), maxRuns, ...contentOf(scheduler, mapping) } }];
}
