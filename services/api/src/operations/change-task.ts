// Changes to one task. Each answers the task as it then stands, or throws the Problem that says why it was refused.
import type { Problem } from "@belfry/shared/input";
import type { Shard, Task } from "@belfry/shared/model";
import {
  type Answer,
  cancelTasks,
  leaveWatches,
  type Move,
  moveTasks,
  outlastHeldRequests,
  type Store,
  type TaskRequest,
} from "@belfry/shared/store";
import type { Caller } from "../access/caller.ts";
import { queueRoomOf } from "../admission/quota.ts";
import { conflict, taskNotFound, VERSION_MISMATCH } from "../tasks/problems.ts";
import { cancelFinally } from "./final-cancel.ts";

export type Subject = Pick<TaskRequest, "id" | "by" | "ifVersions"> & { queue: string };

export interface Changed {
  task: Task;
  outcome: string;
}

/** `remedy` ends the detail of a 409. */
export async function change<More extends object>(
  store: Store,
  { queue, ...subject }: Subject,
  transition: (store: Store, shard: Shard, requests: (TaskRequest & More)[]) => Promise<Answer<string>[]>,
  more: More,
  remedy: { running: string; finished: string },
): Promise<Changed> {
  const request = { ...subject, wantsTask: true, ...more };
  const [{ outcome, task }] = (await transition(store, store.keys.shardOf(queue, subject.id), [request])) as [
    Answer<string>,
  ];
  if (!task) throw await taskNotFound(store, queue, subject.id);
  const refusals: Record<string, [Problem["code"], string]> = {
    "version-differs": ["version_mismatch", VERSION_MISMATCH],
    scheduled: ["task_scheduled", "The task is already scheduled. To run it sooner, move it with PATCH."],
    running: ["task_running", `An attempt is, or may be, in progress. ${remedy.running}`],
    gone: ["payload_gone", "Its payload was dropped when it succeeded. The queue setting keepPayloads keeps them."],
    finished: ["task_finished", `The task has already ended as ${task.state}. ${remedy.finished}`],
  };
  const refusal = refusals[outcome];
  if (refusal) throw conflict(store, queue, task, ...refusal);
  if (outcome === "cancelled") await leaveWatches(store, queue, task);
  if (task.blockedUntilMs) await outlastHeldRequests(store);
  return { task, outcome };
}

export function moveTask(store: Store, subject: Subject, to: Move): Promise<Changed> {
  const remedy = "PUT replaces a task in any state.";
  return change(store, subject, moveTasks, to, { running: remedy, finished: remedy });
}

export function cancelTask(
  store: Store,
  caller: Caller,
  subject: Subject,
  { force, final }: { force?: boolean; final?: boolean },
): Promise<Changed> {
  const running = `${final ? "The id is still open. " : ""}Add force=true to make this attempt the last.`;
  const remedy = { running, finished: "There is nothing to cancel." };
  const closing: typeof cancelTasks = (_, shard, requests) =>
    cancelFinally(store, shard, requests, queueRoomOf(store, caller));
  return change(store, subject, final ? closing : cancelTasks, { force, final }, remedy);
}
