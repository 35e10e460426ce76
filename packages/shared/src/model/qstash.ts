// What the api and the worker share of QStash's protocol.
import type { Duration } from "./duration.ts";
import { ownId } from "./group.ts";
import { scheduleIdOf } from "./schedule/occurrence.ts";
import type { HttpTarget, Spec, Task } from "./task.ts";

/** How a message or one of its callbacks is tried. */
export interface QStashTries {
  retry: { delays: Duration[] };
  timeout: Duration;
}

/** What a task that came as a QStash message keeps besides. With it, a delivery speaks that protocol. */
export interface QStashFacts {
  callerIP: string;
  topicName?: string;
  endpointName?: string;
  retryDelayExpression?: string;
  /** As its publisher gave them. `period` is in seconds. */
  flow?: { parallelism?: number; rate?: number; period?: number };
  onSuccess?: QStashTries;
  onFailure?: QStashTries;
  /** Its `onFailure` stands in for a callback that is told of any end. */
  hasOneCallback?: true;
}

/** The last answer to a message with a callback, as the task's `response` holds it. `body` is in base64. */
export interface QStashAnswer {
  header: Record<string, string[]>;
  body: string;
}

/** As Go writes them, and so QStash: `Content-Type`, each with a list of values. */
export function qstashHeaders(headers: Record<string, string | string[] | undefined>): Record<string, string[]> {
  const spelt = (name: string): string => name.toLowerCase().replace(/(^|-)\w/g, (start) => start.toUpperCase());
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) => (value === undefined ? [] : [[spelt(name), [value].flat()]])),
  );
}

export const bodyOf = ({ spec, payload }: { spec: Spec; payload: Buffer }): Buffer =>
  spec.isBase64 ? Buffer.from(payload.toString(), "base64") : payload;

/** What replies and callbacks both say of a message. */
export function qstashSummary({ id, spec, runAtMs, createdAtMs }: Task) {
  const { url, method = "POST" } = spec.target as HttpTarget;
  const { callerIP, topicName, endpointName } = spec.qstash ?? {};
  const [maxRetries, scheduleId] = [spec.retry?.delays?.length ?? 0, scheduleIdOf(ownId(id))];
  return {
    url,
    method,
    maxRetries,
    notBefore: runAtMs,
    createdAt: createdAtMs,
    scheduleId,
    callerIP,
    topicName,
    endpointName,
  };
}
