import { badField, fields, flag, inGroup, movedTask, Problem, toWhen } from "@belfry/shared/input";
import { readTask } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { type Changed, cancelTask, moveTask, redriveTask, type Subject } from "../operations/change-task.ts";
import { holdFinder, taskAnswer, taskNotFound, versionsIn } from "../tasks/problems.ts";

const TASK_PATH = `${QUEUE_PATH}/tasks/{id}`;

export function taskRoutes({ store }: ApiContext): Route[] {
  async function change(
    { queue, id, by, headers }: Request<unknown, unknown>,
    act: (subject: Subject) => Promise<Changed>,
  ): Promise<Answer> {
    const { task, outcome } = await act({ queue, id, by, ifVersions: versionsIn(headers["if-match"]) });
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
        return change(request, (task) => moveTask(store, task, { ...when, isExact: request.body.spread === false }));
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
      handle: (request) => change(request, (task) => cancelTask(store, task, request.query)),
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
      handle: (request) => change(request, (task) => redriveTask(store, task)),
    }),
  ];
}
