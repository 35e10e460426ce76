import {
  allowedForGroups,
  bodyOf,
  currentSecrets,
  DEFAULT_TIMEOUT,
  deadTopic,
  durationMs,
  type Endpoint,
  fullId,
  groupOf,
  isoTime,
  limits,
  ownId,
  type Queue,
  type Retry,
  readableId,
  type SigningSecret,
  scheduleIdOf,
  type Target,
  type Task,
  taskJson,
} from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { decodeNoticed, type StoreClock } from "@belfry/shared/store";
import { ANSWER_BYTES } from "./bundle.ts";
import { callbackJson, messageHeaders } from "./qstash.ts";
import { sign } from "./sign.ts";

/** One attempt, with everything that the task inherits filled in. */
export interface Delivery {
  /** Absent when the task relied on its queue's, and the queue has none now. */
  target?: Target;
  /** To be appended to the target's URL. */
  path?: string;
  /** The target is the task's own, so whoever reads the task knows its URL. */
  isOwn?: boolean;
  /** The target is its group's. It gets no say in when it is called again, and no token. */
  isStrangers?: boolean;
  /** Belfry's own dead-letter topic, which the guard refuses to everyone else. */
  isDeadLetter?: boolean;
  /** Where the queue lets it lead. */
  allowed?: string[];
  secrets?: SigningSecret[];
  taskId: string;
  body: Buffer;
  contentType?: string;
  timeoutMs: number;
  retries: [queue?: Retry, task?: Retry];
  /** How many tasks it holds, where it is a bundle. */
  items?: number;
  /** They are of a group that keeps no order, so its receiver need not stop at a failure. */
  isUnordered?: boolean;
  answerBytes?: number;
  keepsResponse?: boolean;
  /** It is a QStash message, or the callback of one. */
  isMessage?: boolean;
}

/** Dead letters are promised at least once, so they outlast any outage of Kafka. */
const DEAD_LETTER_RETRY: Retry = { maxAttempts: Number.POSITIVE_INFINITY, maxDelay: "10s" };

export const goesToEndpoint = ({ spec }: Task, endpoint: Endpoint | undefined): boolean =>
  endpoint?.target !== undefined && !spec.target;

/** `queue` is absent once it has been deleted. `endpoint` is that of the task's group. */
export function planDelivery(task: Task, queue: Queue | undefined, endpoint?: Endpoint): Delivery {
  const { spec } = task;
  const settings = queue?.settings ?? {};
  const isStrangers = goesToEndpoint(task, endpoint);
  return {
    target: queue && (spec.target ?? endpoint?.target ?? settings.target),
    path: spec.path,
    isOwn: spec.target !== undefined,
    isStrangers,
    allowed: isStrangers ? allowedForGroups(settings) : settings.allowedTargets,
    secrets: endpoint?.target ? endpoint.secrets : queue?.secrets,
    taskId: task.id,
    body: bodyOf(task),
    contentType: spec.contentType ?? (task.payload.length > 0 ? "application/json" : undefined),
    // It may have a longer one from a time when its queue pulled.
    timeoutMs: Math.min(durationMs(spec.timeout ?? settings.timeout ?? DEFAULT_TIMEOUT), limits.timeoutMs),
    retries: [settings.retry, spec.retry],
    keepsResponse: spec.qstash ? Boolean(spec.onFailure) : settings.keepResponse && !settings.bundle,
    isMessage: spec.qstash !== undefined,
  };
}

/** What a notice reports: the task that has ended, or none for a group. */
function subjectOf(notice: Task, queueName: string): { taskId: string; json: string; ended?: Task } {
  const { aboutGroup: group } = notice.spec;
  if (group !== undefined) {
    const json = JSON.stringify({ type: "group.paused", queue: queueName, group, reason: String(notice.payload) });
    return { taskId: fullId("", group), json };
  }
  const ended = decodeNoticed(notice);
  const json = `{"type":"task.${ended.state}","task":${taskJson(queueName, ended, notice.createdAtMs)}}`;
  return { taskId: ended.id, json, ended };
}

/** A deleted queue's dead letters still go out. */
export function planNotice(notice: Task, queueName: string, queue: Queue | undefined, namespace: string): Delivery {
  const { notice: kind = "topic", queueCreatedAtMs } = notice.spec;
  const { taskId, json, ended } = subjectOf(notice, queueName);
  // A queue that was made later only has the same name.
  const isSameQueue =
    queue && (queueCreatedAtMs ? queue.createdAtMs === queueCreatedAtMs : queue.createdAtMs <= notice.createdAtMs);
  const isDeadLetter = kind === "topic";
  const callback = isSameQueue && !isDeadLetter ? (ended?.spec[kind] ?? queue.settings[kind]) : undefined;
  const asMessage = isSameQueue && !isDeadLetter ? ended?.spec.qstash?.[kind] : undefined;
  return {
    target: isDeadLetter ? { topic: deadTopic(namespace), key: `${queueName}/${readableId(taskId)}` } : callback,
    isDeadLetter,
    allowed: queue?.settings.allowedTargets,
    secrets: queue?.secrets,
    taskId,
    body: Buffer.from(asMessage ? callbackJson(ended as Task, queue as Queue) : json),
    contentType: "application/json",
    timeoutMs: durationMs(asMessage?.timeout ?? DEFAULT_TIMEOUT),
    retries: [isDeadLetter ? DEAD_LETTER_RETRY : asMessage?.retry],
    isMessage: asMessage !== undefined,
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
    isMessage: false,
  };
}

/** A bundle's items say this of themselves. */
function taskHeaders({ taskId }: Delivery, task: Task): Record<string, string> {
  if (task.spec.aboutGroup !== undefined) return { "webhook-id": task.webhookId };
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
  clock: Pick<StoreClock, "nowMs" | "realMs">,
): Record<string, string> {
  const timestamp = String(Math.floor(clock.realMs() / 1000));
  const headers: Record<string, string> = delivery.items
    ? { "webhook-id": `bundle_${randomText(20)}`, "belfry-bundle": String(delivery.items) }
    : taskHeaders(delivery, task);
  headers["webhook-timestamp"] = timestamp;
  headers["belfry-queue"] = queueName;
  if (delivery.isUnordered) headers["belfry-ordered"] = "false";
  headers["user-agent"] = "Belfry";
  const secrets = delivery.secrets && currentSecrets(delivery.secrets, clock.nowMs());
  if (secrets) headers["webhook-signature"] = sign(secrets, headers["webhook-id"] as string, timestamp, delivery.body);
  if (delivery.contentType) headers["content-type"] = delivery.contentType;
  const group = groupOf(delivery.taskId);
  if (group) headers["belfry-group"] = encodeURIComponent(group);
  if (delivery.isMessage && delivery.secrets && delivery.target && "url" in delivery.target)
    Object.assign(
      headers,
      messageHeaders(task, delivery.secrets, delivery.target.url, delivery.body, Number(timestamp)),
    );
  // The api lets a target name only those of the headers above that are not Belfry's own.
  for (const [name, value] of Object.entries(delivery.target?.headers ?? {})) {
    delete headers[name.toLowerCase()];
    headers[name] = value;
  }
  return headers;
}
