// Several tasks in one request.
import { groupOf, itemJson, limits, type Task } from "@belfry/shared/model";
import type { StartedTask } from "./deliverer.ts";
import type { Outcome } from "./judge.ts";

const EMPTY_BYTES = '{"items":[]}'.length;
/** Room for every item's id in `failed`, however it is laid out, and for what else a receiver says. */
export const ANSWER_BYTES = 1024 * 1024;

/** A task of a queue that bundles goes as an item, even alone. */
export const isItem = ({ task: { spec }, queue }: StartedTask): boolean =>
  queue?.settings.bundle !== undefined && !spec.notice && !(spec.target && "topic" in spec.target);

/** Sorts tasks that were started together into requests. A group's leader is followed by its riders, and keeps only those. */
export function requestsOf<Started extends StartedTask>(all: Started[]): Started[][] {
  const requests: Started[][] = [];
  const open = new Map<string, { request: Started[]; bytes: number }>();
  for (const started of all) {
    if (!isItem(started)) {
      requests.push([started]);
      continue;
    }
    const { task, queue } = started;
    const group = groupOf(task.id);
    const key = `${group ?? ""}\0${task.spec.target ? JSON.stringify(task.spec.target) : `\0${task.spec.path ?? ""}`}`;
    started.item = itemJson(task);
    const bytes = Buffer.byteLength(started.item) + 1;
    let last = group === undefined || task.rides ? open.get(key) : undefined;
    if (!last || last.request.length >= (queue?.settings.bundle?.max ?? 0) || last.bytes + bytes > limits.bundleBytes) {
      last = { request: [], bytes: EMPTY_BYTES };
      open.set(key, last);
      requests.push(last.request);
    }
    last.request.push(started);
    last.bytes += bytes;
  }
  return requests;
}

/** The webhook ids that a 2xx names as failed, or why it cannot be trusted. */
function failedIn(body: string | undefined, tasks: Task[]): Set<unknown> | string {
  if (body === undefined) return `its body was cut off, or longer than ${ANSWER_BYTES / 1024} KiB`;
  let failed: unknown;
  try {
    failed = JSON.parse(body)?.failed ?? [];
  } catch {
    return /^\s*\{.*failed/s.test(body) ? "its body names `failed`, and is not valid JSON" : new Set();
  }
  const known = new Set<unknown>(tasks.map(({ webhookId }) => webhookId));
  const isValid = Array.isArray(failed) && failed.every((id) => known.has(id));
  return isValid ? new Set(failed as unknown[]) : "its `failed` is not a list of its items' webhookIds";
}

/** What an answer to a bundle is for each of its tasks. Undefined for those that an ordered group's receiver did not get to. */
export function outcomesOf(reply: Outcome, tasks: Task[]): (Outcome | undefined)[] {
  const isAccepted = reply.kind === "answered" && reply.status < 300 && reply.snooze === undefined;
  const failed = isAccepted ? failedIn(reply.body, tasks) : undefined;
  const failure = (why: string): Outcome => ({ kind: "failed", errorClass: "reported", error: why });
  const outcomes = tasks.map(({ webhookId }) => {
    if (typeof failed === "string") return failure(`the answer to its bundle is not valid: ${failed}`);
    return failed?.has(webhookId) ? failure("the answer to its bundle names it in `failed`") : reply;
  });
  const stopsAt = isAccepted ? outcomes.findIndex((outcome) => outcome !== reply) : 0;
  return outcomes.map((outcome, at) =>
    stopsAt >= 0 && at > stopsAt && tasks[at]?.rides === "in-order" ? undefined : outcome,
  );
}
