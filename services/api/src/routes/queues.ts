import { fields, flag, Problem, settingsBody } from "@belfry/shared/input";
import { changeQueue, deleteQueue, queueNames, readQueue, readQueues } from "@belfry/shared/store";
import { z } from "zod";
import { maySee } from "../access/caller.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { configureQueue } from "../queues/configure.ts";
import { countedQueueAnswer, queueView } from "../queues/view.ts";
import { DEFAULT_PAGE_ITEMS, pageFields } from "../tasks/filter.ts";
import { existingQueue, queueNotFound } from "../tasks/problems.ts";

export function queueRoutes(context: ApiContext): Route[] {
  const { store, cursors } = context;

  const storedTargets: Route["storedTargets"] = async ({ queue }) => (await readQueue(store, queue))?.settings;

  async function setPaused(
    { queue: name, caller }: Request<unknown, unknown>,
    paused: true | undefined,
  ): Promise<Answer> {
    const saved = await changeQueue(store, name, (queue) => ({ ...queue, paused }));
    if (typeof saved === "string") throw queueNotFound(name);
    return audited(await countedQueueAnswer(store, saved.queue, caller), paused ? "queue.pause" : "queue.resume");
  }

  return [
    route({
      method: "GET",
      path: "/v1/queues",
      name: "listQueues",
      group: "Queues",
      summary: "List queues, by name",
      access: "read",
      query: fields({
        prefix: z.string().max(100).meta({ description: "Only those whose name begins with this." }).optional(),
        ...pageFields,
      }),
      replies: { 200: ["A page of the queues that the key covers.", replies.pageOf(replies.queue)] },
      async handle({ query: { prefix, cursor, limit = DEFAULT_PAGE_ITEMS }, caller }) {
        const count = caller === "admin" ? limit + 1 : 2000;
        const names = await queueNames(store, cursors.decode(cursor, z.string()), count, prefix);
        const visible = names.filter((name) => maySee(caller, name));
        const queues = await readQueues(store, visible.slice(0, limit));
        const items = queues.flatMap((queue) => (queue && queue.phase !== "deleting" ? queueView(queue, caller) : []));
        return answer({
          items,
          nextCursor: cursors.encode(visible.length > limit ? visible[limit - 1] : names[count - 1]),
        });
      },
    }),
    route({
      method: "GET",
      path: QUEUE_PATH,
      name: "getQueue",
      group: "Queues",
      summary: "Read a queue's settings and counts",
      description: "A key below `manage` sees only the origin of each URL.",
      access: "read",
      replies: { 200: ["The queue.", replies.countedQueue] },
      handle: async ({ queue, caller }) => countedQueueAnswer(store, await existingQueue(store, queue), caller),
    }),
    route({
      method: "PUT",
      path: QUEUE_PATH,
      name: "putQueue",
      group: "Queues",
      summary: "Create a queue, or replace its settings",
      description: "A change also applies to tasks that are already waiting. With no body, it only creates the queue.",
      access: "manage",
      body: settingsBody,
      storedTargets,
      replies: {
        201: ["Created.", replies.countedQueue],
        200: ["Replaced. For a dry run, only `changed`.", replies.queueOrChanges],
      },
      query: fields({ dryRun: flag("Change nothing, and answer which fields would change.").optional() }),
      bodyIsOptional: true,
      handle: (request) =>
        configureQueue(context, request, { creates: true, replaces: request.hasBody, dryRun: request.query.dryRun }),
    }),
    route({
      method: "PATCH",
      path: QUEUE_PATH,
      name: "patchQueue",
      group: "Queues",
      summary: "Change some of a queue's settings",
      description: "`null` resets a setting. `retry` merges by field, and every other setting is replaced whole.",
      access: "manage",
      body: settingsBody,
      storedTargets,
      replies: { 200: ["Changed.", replies.countedQueue] },
      handle: (request) => configureQueue(context, request, {}),
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/pause`,
      name: "pauseQueue",
      group: "Queues",
      summary: "Pause a queue",
      description: "After the answer no attempt starts, until it is resumed. It still accepts tasks.",
      access: "manage",
      replies: { 200: ["Paused.", replies.countedQueue] },
      handle: (request) => setPaused(request, true),
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/resume`,
      name: "resumeQueue",
      group: "Queues",
      summary: "Resume a queue",
      access: "manage",
      replies: { 200: ["Running.", replies.countedQueue] },
      handle: (request) => setPaused(request, undefined),
    }),
    route({
      method: "DELETE",
      path: QUEUE_PATH,
      name: "deleteQueue",
      group: "Queues",
      summary: "Delete a queue",
      description: "Its `maxTasks` stays, for the next queue of that name.",
      access: "manage",
      query: fields({ force: flag("Also erase its tasks and schedules.").optional() }),
      replies: {
        200: ["Deleted. Its name is free at once.", replies.deletedQueue],
        409: ["`queue_not_empty`.", replies.problem],
      },
      async handle({ queue, query }) {
        const outcome = await deleteQueue(store, queue, query.force ?? false);
        if (outcome === "missing") throw queueNotFound(queue);
        if (outcome === "holds-tasks")
          throw new Problem(
            "queue_not_empty",
            "The queue holds schedules or tasks, waiting or finished. Add ?force=true to erase them with it.",
          );
        return audited(answer({ name: queue, deleted: true }), "queue.delete", { force: query.force ?? false });
      },
    }),
  ];
}
