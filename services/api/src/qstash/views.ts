import {
  groupOf,
  type HttpTarget,
  maskTarget,
  ownId,
  qstashHeaders,
  qstashSummary,
  type Spec,
  type Target,
  type Task,
} from "@belfry/shared/model";
import { FLOW_PREFIX, nameIn, QUEUE_PREFIX } from "./groups.ts";

export const hasUrl = ({ target }: Spec): boolean => target !== undefined && "url" in target;

const urlOf = (target: Target | undefined): string | undefined => (target as HttpTarget | undefined)?.url;

function headersOf(target: Target | undefined, contentType?: string): Record<string, string[]> | undefined {
  return target && qstashHeaders({ "content-type": contentType, ...maskTarget(target)?.headers });
}

/** Of a message or a schedule. `id` is the full one. */
export function contentView(id: string, { spec, tags, payload }: Pick<Task, "spec" | "tags" | "payload">) {
  const { flow, retryDelayExpression, hasOneCallback, callerIP } = spec.qstash ?? {};
  const onFailure = hasOneCallback ? undefined : spec.onFailure;
  return {
    header: headersOf(spec.target, spec.contentType),
    [spec.isBase64 ? "bodyBase64" : "body"]: payload.toString() || undefined,
    callback: urlOf(spec.onSuccess),
    callbackHeader: headersOf(spec.onSuccess),
    failureCallback: urlOf(onFailure),
    failureCallbackHeader: headersOf(onFailure),
    queueName: nameIn(groupOf(id), QUEUE_PREFIX),
    flowControlKey: nameIn(groupOf(id), FLOW_PREFIX),
    ...flow,
    retryDelayExpression,
    label: tags[0],
    labels: tags.length > 0 ? tags : undefined,
    // The SDKs differ in how they spell it.
    ...{ callerIP, callerIp: callerIP },
  };
}

export const messageView = (task: Task) => ({
  messageId: ownId(task.id),
  ...qstashSummary(task),
  ...contentView(task.id, task),
});
