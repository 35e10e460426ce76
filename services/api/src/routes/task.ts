import { badField, fields, flag, inGroup, movedTask, Problem, toWhen } from "@belfry/shared/input";
import { readTask } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { type Changed, cancelTask, moveTask, type Subject } from "../operations/change-task.ts";
import { redriveTask } from "../operations/redrive.ts";
import { causeFinder, causeForNew } from "../tasks/causes.ts";
import { taskAnswer, taskNotFound, versionsIn } from "../tasks/problems.ts";

const TASK_PATH = `${QUEUE_PATH}/tasks/{id}`;

export function taskRoutes(context: ApiContext): Route[] {
  const { store } = context;

  async function change(
    { queue, id, by, headers }: Request<unknown, unknown>,
    act: (subject: Subject) => Promise<Changed>,
  ): Promise<Answer> {
    const { task, outcome } = await act({ queue, id, by, ifVersions: versionsIn(headers["if-match"]) });
    return taskAnswer(store, queue, task, outcome === "cancelling" ? 202 : 200, await causeForNew(store, queue, task));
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
        return taskAnswer(store, queue, task, 200, await causeFinder(store)(queue, task));
      },
    }),
    route({
      method: "PATCH",
      path: TASK_PATH,
      name: "moveTask",
      group: "Tasks",
      summary: "Move a scheduled task, or change its priority",
      description: "After the answer, it never starts at its old time.",
      access: "write",
      headers: ["If-Match"],
      query: inGroup,
      body: movedTask,
      replies: { 200: ["Moved.", replies.task], 409: ["`task_running` or `task_finished`.", replies.problem] },
      async handle(request) {
        const [when, priority] = [toWhen(request.body, store.clock.nowMs()), request.body.priority ?? undefined];
        if (when instanceof Problem) throw when;
        if (!when && !priority)
          throw badField("runAt", 'or delay or priority is required; to run the task now, send {"delay": "0s"}');
        return change(request, (task) =>
          moveTask(store, task, { ...when, priority, isExact: request.body.spread === false }),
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
      handle: (request) => change(request, (task) => cancelTask(store, request.caller, task, request.query)),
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
        409: ["`task_scheduled`, `task_running`, `task_finished`, `after_unknown` or `after_cycle`.", replies.problem],
      },
      handle: (request) => change(request, (task) => redriveTask(context, request.caller, task, "redrive")),
    }),
    route({
      method: "POST",
      path: `${TASK_PATH}/replay`,
      name: "replayTask",
      group: "Tasks",
      summary: "Schedule a succeeded task again",
      description: "It gets fresh attempts, and keeps its `webhookId`.",
      access: "write",
      headers: ["If-Match"],
      query: inGroup,
      replies: {
        200: ["Scheduled.", replies.task],
        409: ["`payload_gone`, or as for a redrive.", replies.problem],
      },
      handle: (request) => change(request, (task) => redriveTask(context, request.caller, task, "replay")),
    }),
  ];
}
