import {
  currentSecrets,
  DEFAULT_TIMEOUT,
  deadTopic,
  durationMs,
  groupOf,
  isoTime,
  limits,
  ownId,
  type Queue,
  type Retry,
  readableId,
  scheduleIdOf,
  type Target,
  type Task,
  taskJson,
} from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { decodeNoticed, type StoreClock } from "@belfry/shared/store";
import { ANSWER_BYTES } from "./bundle.ts";
import { sign } from "./sign.ts";

/** One attempt, with everything that the task inherits filled in. */
export interface Delivery {
  /** Absent when the task relied on its queue's, and the queue has none now. */
  target?: Target;
  /** Belfry's own dead-letter topic, which the guard refuses to everyone else. */
  isDeadLetter?: boolean;
  taskId: string;
  body: Buffer;
  contentType?: string;
  timeoutMs: number;
  retries: [queue?: Retry, task?: Retry];
  /** How many tasks it holds, where it is a bundle. */
  items?: number;
  answerBytes?: number;
}

/** Dead letters are promised at least once, so they outlast any outage of Kafka. */
const DEAD_LETTER_RETRY: Retry = { maxAttempts: Number.POSITIVE_INFINITY, maxDelay: "10s" };

/** `queue` is absent once it has been deleted; its dead letters still go out. */
export function planDelivery(task: Task, queueName: string, queue: Queue | undefined, namespace: string): Delivery {
  const { spec } = task;
  const settings = queue?.settings ?? {};
  if (!spec.notice) {
    return {
      target: queue && (spec.target ?? settings.target),
      taskId: task.id,
      body: task.payload,
      contentType: spec.contentType ?? (task.payload.length > 0 ? "application/json" : undefined),
      // It may have a longer one from a time when its queue pulled.
      timeoutMs: Math.min(durationMs(spec.timeout ?? settings.timeout ?? DEFAULT_TIMEOUT), limits.timeoutMs),
      retries: [settings.retry, spec.retry],
    };
  }
  const ended = decodeNoticed(task);
  // A queue that was made later only has the same name.
  const isSameQueue =
    queue &&
    (spec.queueCreatedAtMs ? queue.createdAtMs === spec.queueCreatedAtMs : queue.createdAtMs <= task.createdAtMs);
  const callback = isSameQueue && spec.notice !== "topic" ? settings[spec.notice] : undefined;
  const isDeadLetter = spec.notice === "topic";
  return {
    target: isDeadLetter ? { topic: deadTopic(namespace), key: `${queueName}/${readableId(ended.id)}` } : callback,
    isDeadLetter,
    taskId: ended.id,
    body: Buffer.from(`{"type":"task.${ended.state}","task":${taskJson(queueName, ended, task.createdAtMs)}}`),
    contentType: "application/json",
    timeoutMs: durationMs(DEFAULT_TIMEOUT),
    retries: [isDeadLetter ? DEAD_LETTER_RETRY : undefined],
  };
}

/** From each task's own delivery, and its item. */
export function planBundle(deliveries: Delivery[], items: string[]): Delivery {
  return {
    ...(deliveries[0] as Delivery),
    body: Buffer.from(`{"items":[${items.join(",")}]}`),
    contentType: "application/json",
    timeoutMs: Math.min(...deliveries.map(({ timeoutMs }) => timeoutMs)),
    items: items.length,
    answerBytes: ANSWER_BYTES,
  };
}

/** A bundle's items say this of themselves. */
function taskHeaders({ taskId }: Delivery, task: Task): Record<string, string> {
  const headers: Record<string, string> = {
    "webhook-id": task.webhookId,
    "belfry-task-id": encodeURIComponent(ownId(taskId)),
    "belfry-attempt": String(task.attemptsEnded + 1),
    "belfry-run-at": isoTime(task.runAtMs),
  };
  const scheduleId = scheduleIdOf(ownId(taskId));
  if (scheduleId) headers["belfry-schedule-id"] = encodeURIComponent(scheduleId);
  if (task.spec.after?.always) headers["belfry-after-failed"] = String(task.after?.failed);
  if (task.spec.traceparent) headers.traceparent = task.spec.traceparent;
  if (task.spec.tracestate) headers.tracestate = task.spec.tracestate;
  return headers;
}

export function deliveryHeaders(
  delivery: Delivery,
  task: Task,
  queueName: string,
  queue: Queue | undefined,
  clock: Pick<StoreClock, "nowMs" | "realMs">,
): Record<string, string> {
  const timestamp = String(Math.floor(clock.realMs() / 1000));
  const headers: Record<string, string> = delivery.items
    ? { "webhook-id": `bundle_${randomText(20)}`, "belfry-bundle": String(delivery.items) }
    : taskHeaders(delivery, task);
  headers["webhook-timestamp"] = timestamp;
  headers["belfry-queue"] = queueName;
  headers["user-agent"] = "Belfry";
  const secrets = queue && currentSecrets(queue, clock.nowMs());
  if (secrets) headers["webhook-signature"] = sign(secrets, headers["webhook-id"] as string, timestamp, delivery.body);
  if (delivery.contentType) headers["content-type"] = delivery.contentType;
  const group = groupOf(delivery.taskId);
  if (group) headers["belfry-group"] = encodeURIComponent(group);
  // The api lets a target name only those of the headers above that are not Belfry's own.
  for (const [name, value] of Object.entries(delivery.target?.headers ?? {})) {
    delete headers[name.toLowerCase()];
    headers[name] = value;
  }
  return headers;
}
