import type { IncomingHttpHeaders } from "node:http";
import {
  badField,
  check,
  documentedTaskBatch,
  inGroup,
  newTask,
  Problem,
  Refusal,
  readNewId,
  replacingTask,
  type TaskInput,
  taskBatch,
} from "@belfry/shared/input";
import { fullId, type Task } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { outlastHeldRequests } from "@belfry/shared/store";
import { batchAnswer, batchQuery, idInPath } from "../admission/batch.ts";
import type { InTurn } from "../admission/batch-turns.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, QUEUE_PATH, type Route, route } from "../http/route.ts";
import { traceOf } from "../http/trace.ts";
import { type Draft, type Origin, toDraft } from "../tasks/draft.ts";
import { asksForFreeId, conflict, taskAnswer, VERSION_MISMATCH, versionsIn } from "../tasks/problems.ts";
import { type Stored, TaskWriter } from "../tasks/writer.ts";

const ID_IN_USE = "A different task has this id. Choose another id, or replace the task with PUT.";

/** Node reads headers as Latin-1, and the IETF's form of this one is in quotes. */
function requestKeyOf({ "idempotency-key": key }: IncomingHttpHeaders): string | undefined {
  return key === undefined ? key : String(Buffer.from(String(key), "latin1")).replace(/^"(.*)"$/, "$1");
}

const originOf = (headers: IncomingHttpHeaders): Origin => ({ ...traceOf(headers), requestKey: requestKeyOf(headers) });

/** A new task's full id. Where it names no id, that is its Idempotency-Key, or made up. */
function idFor(input: TaskInput, key: string | undefined, suffix = ""): string | Problem {
  if (input.id || key === undefined) return fullId(input.id ?? `t${randomText(21)}`, input.group);
  const id = readNewId(key && key + suffix);
  return id instanceof Refusal ? badField("Idempotency-Key", id.message) : fullId(id, input.group);
}

/** A request's way: its schema, a draft that is valid in itself, admission to its queue, and the writer. */
export function createRoutes(context: ApiContext): Route[] {
  const { store, admission, batches } = context;
  const writer = new TaskWriter(store);

  async function storeOne(
    queue: string,
    draft: Draft | Problem,
    more?: Partial<Draft>,
    onlyIfFree = false,
  ): Promise<Answer> {
    if (draft instanceof Problem) throw draft;
    const [result] = (await admission.submit(queue, [Object.assign(draft, { wantsTask: true }, more)], writer)) as [
      Stored | Problem,
    ];
    if (result instanceof Problem) throw result;
    if (onlyIfFree && result.outcome !== "created") {
      throw conflict(
        store,
        queue,
        result.task,
        "version_mismatch",
        "A task has this id, and If-None-Match asks for none.",
      );
    }
    if (result.outcome === "id-in-use") throw conflict(store, queue, result.task, "id_in_use", ID_IN_USE);
    if (result.outcome === "version-differs")
      throw conflict(store, queue, result.task, "version_mismatch", VERSION_MISMATCH);
    if (result.task?.awaitsReplacedAttempt) await outlastHeldRequests(store);
    return taskAnswer(store, queue, result.task as Task, result.outcome === "created" ? 201 : 200, result.hold);
  }

  async function draftOfItem(item: unknown, position: number, origin: Origin): Promise<Draft | Problem> {
    const input = check(newTask, item);
    if (input instanceof Problem) return input;
    const id = idFor(input, origin.requestKey, `:${position}`);
    return id instanceof Problem ? id : toDraft(context, id, input, origin);
  }

  async function storeBatch(
    queue: string,
    items: unknown[],
    headers: IncomingHttpHeaders,
    inTurn: InTurn,
    dryRun?: boolean,
  ): Promise<Answer> {
    const origin = originOf(headers);
    const drafts = await Promise.all(items.map((item, position) => draftOfItem(item, position, origin)));
    const valid = drafts.filter((draft): draft is Draft => !(draft instanceof Problem));
    const results = (
      await inTurn(() => (dryRun ? admission.rehearse(queue, valid, writer) : admission.submit(queue, valid, writer)))
    ).map((result) => {
      if (result instanceof Problem) return result;
      if (result.outcome === "created") return "created";
      return result.outcome === "id-in-use" ? new Problem("id_in_use", ID_IN_USE) : "duplicates";
    });
    const ids = drafts.map((draft) => (draft instanceof Problem ? draft : draft.id));
    return batchAnswer(items, ids, results, { created: 0, duplicates: 0, failed: 0 });
  }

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
        409: ["`id_in_use`, with the stored `task`.", replies.problem],
      },
      async handle({ queue, body, headers }) {
        const origin = originOf(headers);
        const id = idFor(body, origin.requestKey);
        return storeOne(queue, id instanceof Problem ? id : await toDraft(context, id, body, origin));
      },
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
      handle: ({ queue, query, body: { tasks }, headers, hangUp }) =>
        batches.hold(tasks.length, hangUp(), (inTurn) => storeBatch(queue, tasks, headers, inTurn, query.dryRun)),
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
      replies: { 201: ["Created.", replies.task], 200: ["Replaced, or unchanged.", replies.task] },
      async handle({ queue, id, body, headers, by }) {
        const draft = await toDraft(context, idInPath(id, body), body, originOf(headers));
        const onlyIfFree = asksForFreeId(headers);
        const ifVersions = versionsIn(headers["if-match"]);
        return storeOne(queue, draft, { replaces: !onlyIfFree, ifVersions, by }, onlyIfFree);
      },
    }),
  ];
}
