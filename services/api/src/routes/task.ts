import { badField, fields, flag, inGroup, movedTask, Problem, toWhen } from "@belfry/shared/input";
import type { Shard } from "@belfry/shared/model";
import {
  cancelTasks,
  moveTasks,
  outlastHeldRequests,
  readTask,
  redriveTasks,
  type Answer as Served,
  type Store,
  type TaskRequest,
} from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { cancelFinally } from "../tasks/final-cancel.ts";
import { conflict, holdFinder, taskAnswer, taskNotFound, VERSION_MISMATCH, versionsIn } from "../tasks/problems.ts";

const TASK_PATH = `${QUEUE_PATH}/tasks/{id}`;

export function taskRoutes({ store }: ApiContext): Route[] {
  /** Runs one transition. `remedy` ends the detail of a 409. */
  async function change<More extends object>(
    { queue, id, headers, by }: Request<unknown, unknown>,
    transition: (store: Store, shard: Shard, requests: (TaskRequest & More)[]) => Promise<Served<string>[]>,
    more: More,
    remedy: { running: string; finished: string },
  ): Promise<Answer> {
    const request = { id, by, wantsTask: true, ifVersions: versionsIn(headers["if-match"]), ...more };
    const [{ outcome, task }] = (await transition(store, store.keys.shardOf(queue, id), [request])) as [Served<string>];
    if (!task) throw await taskNotFound(store, queue, id);
    const refusals: Record<string, [Problem["code"], string]> = {
      "version-differs": ["version_mismatch", VERSION_MISMATCH],
      scheduled: ["task_scheduled", "The task is already scheduled. To run it sooner, move it with PATCH."],
      running: ["task_running", `An attempt is, or may be, in progress. ${remedy.running}`],
      finished: ["task_finished", `The task has already ended as ${task.state}. ${remedy.finished}`],
    };
    const refusal = refusals[outcome];
    if (refusal) throw conflict(store, queue, task, ...refusal);
    if (task.awaitsReplacedAttempt) await outlastHeldRequests(store);
    return taskAnswer(store, queue, task, outcome === "cancelling" ? 202 : 200);
  }

  return [
    route({
      method: "GET",
      path: TASK_PATH,
      name: "getTask",
      group: "Tasks",
      summary: "Read a task",
      access: "read",
      query: inGroup,
      replies: { 200: ["The task.", replies.task] },
      async handle({ queue, id }) {
        const task = await readTask(store, { queue, id });
        if (!task) throw await taskNotFound(store, queue, id);
        return taskAnswer(store, queue, task, 200, await holdFinder(store)(queue, task));
      },
    }),
    route({
      method: "PATCH",
      path: TASK_PATH,
      name: "moveTask",
      group: "Tasks",
      summary: "Move a scheduled task",
      description: "After the answer, it never starts at its old time.",
      access: "write",
      headers: ["If-Match"],
      query: inGroup,
      body: movedTask,
      replies: { 200: ["Moved.", replies.task], 409: ["`task_running` or `task_finished`.", replies.problem] },
      async handle(request) {
        const when =
          toWhen(request.body, store.clock.nowMs()) ??
          badField("runAt", 'or delay is required; to run the task now, send {"delay": "0s"}');
        if (when instanceof Problem) throw when;
        const remedy = "PUT replaces a task in any state.";
        return change(
          request,
          moveTasks,
          { ...when, isExact: request.body.spread === false },
          { running: remedy, finished: remedy },
        );
      },
    }),
    route({
      method: "DELETE",
      path: TASK_PATH,
      name: "cancelTask",
      group: "Tasks",
      summary: "Cancel a task",
      access: "write",
      headers: ["If-Match"],
      query: fields({
        ...inGroup.shape,
        force: flag("Accept an attempt in progress as the last.").optional(),
        final: flag(
          "Keep the id closed for the queue's retention, even if it has no task yet: a POST of it creates nothing.",
        ).optional(),
      }),
      replies: {
        200: ["Cancelled: no attempt starts afterwards.", replies.task],
        202: ["Forced: the attempt in progress is the last.", replies.task],
        409: ["`task_running` or `task_finished`.", replies.problem],
      },
      async handle(request) {
        const { force, final } = request.query;
        const running = `${final ? "The id is still open. " : ""}Add force=true to make this attempt the last.`;
        const remedy = { running, finished: "There is nothing to cancel." };
        return change(request, final ? cancelFinally : cancelTasks, { force, final }, remedy);
      },
    }),
    route({
      method: "POST",
      path: `${TASK_PATH}/redrive`,
      name: "redriveTask",
      group: "Tasks",
      summary: "Schedule a dead or expired task again",
      description: "It gets fresh attempts, and keeps its `webhookId`.",
      access: "write",
      headers: ["If-Match"],
      query: inGroup,
      replies: {
        200: ["Scheduled.", replies.task],
        409: ["`task_scheduled`, `task_running` or `task_finished`.", replies.problem],
      },
      handle(request) {
        const remedy = "Only a dead or expired task can be redriven; PUT replaces any.";
        return change(request, redriveTasks, { delayMs: 0 }, { running: remedy, finished: remedy });
      },
    }),
  ];
}
