import { type Duration, durationMs, limits, type Retry, type When } from "@belfry/shared/model";
import { z } from "zod";
import { RawJson } from "../json.ts";
import { badField, type Problem } from "../problem.ts";
import { Refusal } from "../refusal.ts";
import { readInstant, refuseOutOfRange } from "../time/instant.ts";
import { after } from "./after.ts";
import { field, fields } from "./check.ts";
import { groupName } from "./group.ts";
import { hours } from "./hours.ts";
import { HEADER_VALUE, path, target } from "./target.ts";
import {
  duration,
  flag,
  list,
  milliseconds,
  NAME_TYPE,
  number,
  readNewId,
  tag,
  time,
  timezone,
  withoutNulls,
} from "./values.ts";

/** As given, with its nulls, which a queue's PATCH needs. */
export const retryFields = fields({
  maxAttempts: number(1, limits.attempts, "20 by default.").nullish(),
  initialDelay: duration("The first wait.", "1s").nullish(),
  maxDelay: duration("The longest wait, unless a Retry-After asks for more.", "1h").nullish(),
  factor: number(1, 100, "Each wait is this many times the last. 2 by default.", "number").nullish(),
  jitter: flag("Wait between half and all of each wait. On by default.").nullish(),
  delays: list(duration("A wait.", "1d"), 0, limits.retryDelays).nullish(),
})
  .meta({
    title: "RetryInput",
    description: "A backoff, merged by field over the queue's; or `{delays}`, exact waits.",
  })
  .refine(({ delays, ...backoff }) => !delays || Object.keys(withoutNulls(backoff)).length === 0, {
    path: ["delays"],
    message: "gives exact waits and so the number of attempts; it cannot be combined with the other retry fields",
  });

export function toRetry(given: z.output<typeof retryFields> | null | undefined): Retry | undefined {
  const retry = given ? withoutNulls(given) : {};
  return Object.keys(retry).length > 0 ? retry : undefined;
}

/** What a task may inherit from its queue. */
export const deliveryFields = {
  target: target.nullish(),
  retry: retryFields.nullish(),
  timeout: duration(
    "For each attempt; at most 30 minutes, or 7 days in a pull queue.",
    "30s",
    1,
    limits.openMs,
  ).nullish(),
  expiresAfter: duration("No attempt starts later than this after `runAt`, or after a redrive.", "1h", 1).nullish(),
};

/** Only its queue tells whether a timeout is too long. */
export function refuseTimeout(timeout: Duration | undefined, pull: boolean | undefined): Problem | undefined {
  if (pull || !timeout || durationMs(timeout) <= limits.timeoutMs) return undefined;
  return badField("timeout", `is ${timeout}, and must be at most 30m where the queue does not pull`);
}

export const timeFields = {
  runAt: time("When to deliver. A time in the past runs now.").nullish(),
  delay: milliseconds("When to deliver, from now.", "30m").nullish(),
  timezone: timezone.nullish(),
};

function refuseOversized(text: string | Buffer, maxBytes: number = limits.payloadBytes): Refusal | undefined {
  const bytes = Buffer.byteLength(text);
  return bytes > maxBytes
    ? new Refusal(`has ${bytes} bytes, and the limit is ${maxBytes / 1024} KiB (${maxBytes} bytes)`, true)
    : undefined;
}

/** Any JSON value, kept as it was written. */
export function anyJson(maxBytes: number, description: string): z.ZodType<RawJson, unknown> {
  function read(value: unknown): RawJson | Refusal {
    if (!(value instanceof RawJson)) return new Refusal("must be JSON");
    if (value.depth > limits.jsonDepth)
      return new Refusal(`is nested ${value.depth} deep, and the limit is a depth of ${limits.jsonDepth}`);
    return refuseOversized(value.text, maxBytes) ?? value;
  }
  return field(read, { description: `Any JSON value, up to ${maxBytes / 1024} KiB. ${description}` });
}

function readBody(value: unknown): string | Refusal {
  if (typeof value !== "string") return new Refusal("must be a string; JSON goes in payload");
  return value.isWellFormed()
    ? (refuseOversized(value) ?? value)
    : new Refusal("has half of a surrogate pair, which UTF-8 cannot hold");
}

/** In either alphabet, with or without padding and line breaks. It answers the one usual form. */
function readBase64(value: unknown): string | Refusal {
  const text = typeof value === "string" ? value.replace(/[\r\n]/g, "").replace(/={1,2}$/, "") : "=";
  if (!/^[\w+/-]*$/.test(text) || text.length % 4 === 1) return new Refusal('must be base64, like "aGk="');
  const bytes = Buffer.from(text, "base64");
  return refuseOversized(bytes) ?? bytes.toString("base64");
}

function readContentType(value: unknown): string | Refusal {
  const valid =
    typeof value === "string" && value.length <= 200 && HEADER_VALUE.test(value) && /^[\w.+-]+\/[\w.+-]+/.test(value);
  return valid ? value : new Refusal('must be a media type, like "text/csv"');
}

export const priority = number(1, 5, "Among due tasks that must wait, 1 starts first and 5 last. 3 by default.");

export const taskFields = {
  id: field(readNewId, {
    ...NAME_TYPE,
    description: "Unique in its queue and group. When absent, it is the Idempotency-Key header, or made up.",
    examples: ["order-42"],
  }).nullish(),
  group: groupName("Such as a customer. A group's tasks start in order, within the queue's `perGroup`.").nullish(),
  ...timeFields,
  ...deliveryFields,
  priority: priority.nullish(),
  hours: hours.nullish(),
  after: after.nullish(),
  payload: anyJson(limits.payloadBytes, "It is delivered exactly as written.").optional(),
  body: field(readBody, { type: "string", description: "Text to deliver as it is, in place of `payload`." }).nullish(),
  bodyBase64: field(readBase64, { type: "string", description: "Any bytes to deliver, in place of either." }).nullish(),
  contentType: field(readContentType, {
    type: "string",
    description: "By default text/plain for `body`, and application/octet-stream for `bodyBase64`.",
  }).nullish(),
  path: path.nullish(),
  onFailure: target.nullish(),
  onSuccess: target.nullish(),
  tags: list(tag, 0, limits.tags).nullish(),
};

const example = {
  id: "order-42",
  delay: "30m",
  target: { url: "http://orders.internal/expire" },
  payload: { orderId: 42 },
};

const ONLY_IN_REPLIES =
  /^(queue|scheduleId|state|createdAt|webhookId|version|nextAttemptAt|waitingOn|waitingFor|finishedAt|endReason|holdsGroup|interrupted|final|history|progress|result|response|payloadOmitted)$/;

function explainTaskField(name: string): string | undefined {
  if (name === "maxWait") return "applies only to PUT /tasks/{id}";
  return ONLY_IN_REPLIES.test(name) ? "is only in replies; leave it out" : undefined;
}

export const newTask = fields(taskFields, explainTaskField).meta({ title: "NewTask", examples: [example] });

export const replacingTask = fields(
  {
    ...taskFields,
    maxWait: milliseconds(
      "Repeated PUTs push a task that has not started no further than this after the first.",
      "5m",
    ).nullish(),
  },
  explainTaskField,
).meta({ examples: [{ delay: "30s", maxWait: "5m", target: example.target, payload: example.payload }] });

export type TaskInput = z.output<typeof replacingTask>;

export const movedTask = fields(
  {
    ...timeFields,
    priority: priority.nullish(),
    spread: flag("With false, it starts at that very time, whatever the queue's spread.").nullish(),
  },
  (name) =>
    name === "group"
      ? "goes in the query, as ?group=; a task cannot change its group"
      : Object.hasOwn(taskFields, name)
        ? "cannot be changed by PATCH, which only moves a task or gives it a priority; replace the task with PUT"
        : undefined,
).meta({ examples: [{ delay: "1h" }] });

/** Items are checked one by one afterwards, so that a bad one fails alone. */
export const taskBatch = fields({ tasks: list(z.unknown(), 0, limits.batchTasks) });
export const documentedTaskBatch = fields({ tasks: list(newTask, 0, limits.batchTasks) }).meta({
  examples: [{ tasks: [example] }],
});

/** Undefined when the input names no time. */
export function toWhen(
  { runAt, delay, timezone }: Pick<TaskInput, "runAt" | "delay" | "timezone">,
  nowMs: number,
): When | undefined | Problem {
  const delayMs = delay ?? undefined;
  if (runAt === undefined || runAt === null) return delayMs === undefined ? undefined : { delayMs };
  if (delayMs !== undefined) return badField("delay", "cannot be given with runAt; keep one");
  const runAtMs = readInstant(runAt, timezone ?? undefined);
  const refusal = runAtMs instanceof Refusal ? runAtMs : refuseOutOfRange(runAtMs, nowMs);
  return refusal ? badField("runAt", refusal.message) : { runAtMs: runAtMs as number };
}
