import type { IncomingHttpHeaders } from "node:http";
import { documentedTaskBatch, inGroup, newTask, replacingTask, taskBatch } from "@belfry/shared/input";
import type { Caller } from "../access/caller.ts";
import { batchAnswer, batchQuery, idInPath } from "../admission/batch.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, QUEUE_PATH, type Route, route } from "../http/route.ts";
import { traceOf } from "../http/trace.ts";
import { type Created, TaskCreator } from "../operations/create-tasks.ts";
import { causeForNew } from "../tasks/causes.ts";
import type { Origin } from "../tasks/draft.ts";
import { asksForFreeId, taskAnswer, versionsIn } from "../tasks/problems.ts";

/** Node reads headers as Latin-1, and the IETF's form of this one is in quotes. */
function requestKeyOf({ "idempotency-key": key }: IncomingHttpHeaders): string | undefined {
  return key === undefined ? key : String(Buffer.from(String(key), "latin1")).replace(/^"(.*)"$/, "$1");
}

const originOf = (headers: IncomingHttpHeaders, caller: Caller): Origin => ({
  ...traceOf(headers),
  requestKey: requestKeyOf(headers),
  caller,
});

export function createRoutes(context: ApiContext): Route[] {
  const { store, batches } = context;
  const creator = new TaskCreator(context);
  const answerWith = async (name: string, { outcome, task, queue }: Created): Promise<Answer> =>
    taskAnswer(store, name, task, outcome === "created" ? 201 : 200, await causeForNew(store, name, task, queue));

  return [
    route({
      method: "POST",
      path: `${QUEUE_PATH}/tasks`,
      name: "createTask",
      group: "Tasks",
      summary: "Schedule a task",
      description:
        "Safe to repeat when the task has an id. A cancelled task's id is free at once, except to a repeat with the `Idempotency-Key` that made it.",
      access: "write",
      headers: ["Idempotency-Key", "traceparent", "tracestate"],
      body: newTask,
      replies: {
        201: ["Created.", replies.task],
        200: ["The same request was made before. This is the stored task.", replies.task],
        409: ["`id_in_use`, with the stored `task`; or `after_unknown`.", replies.problem],
      },
      handle: async ({ queue, body, headers, caller }) =>
        answerWith(queue, await creator.create(queue, body, originOf(headers, caller))),
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/tasks/batch`,
      name: "createTasks",
      group: "Tasks",
      summary: "Schedule up to 1,000 tasks",
      description: "Each task succeeds or fails alone, as it would on its own.",
      access: "write",
      headers: ["Idempotency-Key", "traceparent", "tracestate"],
      query: batchQuery,
      body: taskBatch,
      documentedBody: documentedTaskBatch,
      replies: { 200: ["One result for each task, in order.", replies.batchResult] },
      handle: ({ queue, query, body: { tasks }, headers, caller, hangUp }) =>
        batches.hold(tasks.length, hangUp(), async (inTurn) => {
          const { ids, results } = await creator.createAll(
            queue,
            tasks,
            originOf(headers, caller),
            inTurn,
            query.dryRun,
          );
          return batchAnswer(tasks, ids, results, { created: 0, duplicates: 0, failed: 0 });
        }),
    }),
    route({
      method: "PUT",
      path: `${QUEUE_PATH}/tasks/{id}`,
      name: "putTask",
      group: "Tasks",
      summary: "Create or replace a task",
      description:
        "Replaces a task in any state. The replacement waits for an attempt in progress, whose result no longer counts. Repeating it with the same content, and the same `runAt` or `Idempotency-Key`, changes nothing.",
      access: "write",
      headers: ["If-Match", "If-None-Match", "Idempotency-Key", "traceparent", "tracestate"],
      query: inGroup,
      body: replacingTask,
      replies: {
        201: ["Created.", replies.task],
        200: ["Replaced, or unchanged.", replies.task],
        409: ["`after_unknown` or `after_cycle`.", replies.problem],
      },
      async handle({ queue, id, body, headers, caller, by }) {
        const fullId = idInPath(id, body);
        const conditions = { onlyIfFree: asksForFreeId(headers), ifVersions: versionsIn(headers["if-match"]), by };
        return answerWith(queue, await creator.put(queue, fullId, body, originOf(headers, caller), conditions));
      },
    }),
  ];
}
