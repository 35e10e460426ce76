import type { IncomingHttpHeaders } from "node:http";
import { Problem, quote } from "@belfry/shared/input";
import { type Cause, groupOf, limits, ownId, type Queue, readableId, type Task, taskJson } from "@belfry/shared/model";
import { groupsWithTask, readQueue, type Store } from "@belfry/shared/store";
import type { Answer } from "../http/route.ts";

export const tooManyQueues = (): Problem =>
  new Problem(
    "too_many_queues",
    `There are ${limits.queues} queues, which is the limit. Delete one, or use tags within a queue.`,
  );

export const queueNotFound = (name: string): Problem =>
  new Problem(
    "queue_not_found",
    `There is no queue ${quote(name)}. A queue comes to exist by its PUT, or with its first task or schedule.`,
  );

export async function existingQueue(store: Store, name: string): Promise<Queue> {
  const queue = await readQueue(store, name);
  if (!queue || queue.phase === "deleting") throw queueNotFound(name);
  return queue;
}

/** How many of the other groups that have an id are named. */
export const GROUPS_NAMED = 3;

/** The 404 of a task or schedule. `elsewhere` has groups in which its id is in use, and one more if there are too many. */
export function notFound(kind: "task" | "schedule", queue: string, id: string, elsewhere: string[]): Problem {
  const group = groupOf(id);
  const asked = `Queue ${quote(queue)} has no ${kind} ${quote(ownId(id))}`;
  const where =
    group === undefined ? (elsewhere.length > 0 ? " outside a group" : "") : ` in the group ${quote(group)}`;
  const names = elsewhere.slice(0, GROUPS_NAMED).map((name) => JSON.stringify(name));
  const advice =
    elsewhere.length > 0
      ? ` That id is in the group${names.length > 1 ? "s" : ""} ${names.join(", ")}${elsewhere.length > GROUPS_NAMED ? " and more" : ""}: name it with ?group=.`
      : kind === "task"
        ? " Finished tasks are kept only for the queue's retention, or less where Redis is nearly full."
        : "";
  return new Problem(`${kind}_not_found`, `${asked}${where}.${advice}`);
}

export async function taskNotFound(store: Store, queue: string, id: string): Promise<Problem> {
  await existingQueue(store, queue);
  return notFound("task", queue, id, await groupsWithTask(store, queue, ownId(id), GROUPS_NAMED + 1));
}

export function taskAnswer(store: Store, queue: string, task: Task, status = 200, cause?: Cause): Answer {
  return {
    status,
    json: taskJson(queue, task, store.clock.nowMs(), cause),
    version: task.version,
    taskId: readableId(task.id),
  };
}

/** A problem that carries the task as it stands. */
export function conflict(
  store: Store,
  queue: string,
  task: Task | undefined,
  code: Problem["code"],
  detail: string,
): Problem {
  return new Problem(code, detail, { taskJson: task && taskJson(queue, task, store.clock.nowMs()) });
}

export const VERSION_MISMATCH = "The task does not have the version in If-Match. Read it again, and decide anew.";

/** The versions in an If-Match header, with or without their quotes. */
export function versionsIn(ifMatch: string | undefined): string[] | undefined {
  return ifMatch?.split(",", 32).map((entry) => entry.trim().replace(/^(?:W\/)?"(.*)"$/, "$1"));
}

export const asksForFreeId = (headers: IncomingHttpHeaders): boolean => headers["if-none-match"]?.trim() === "*";
