import { badField, fields, flag, type GivenSettings, mergeSettings, Problem, settingsBody } from "@belfry/shared/input";
import {
  DEFAULT_LEASE,
  DEFAULT_RETENTION,
  DEFAULT_TIMEOUT,
  type Hold,
  isoTime,
  maskTarget,
  type Queue,
  type QueueDocument,
  retryPolicy,
} from "@belfry/shared/model";
import {
  type Counts,
  changeQueue,
  countTasks,
  deleteQueue,
  queueNames,
  readFlow,
  readQueues,
} from "@belfry/shared/store";
import { z } from "zod";
import { maySee } from "../access/caller.ts";
import { requireFormat2 } from "../admission/format.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { DEFAULT_PAGE_ITEMS, pageFields } from "../tasks/filter.ts";
import { existingQueue, queueNotFound, tooManyQueues } from "../tasks/problems.ts";

function view({ name, createdAtMs, settings, paused = false }: Queue): z.input<typeof replies.queue> {
  return {
    name,
    createdAt: isoTime(createdAtMs),
    paused,
    ...settings,
    target: maskTarget(settings.target),
    retry: settings.retry?.delays ? settings.retry : retryPolicy(settings.retry),
    timeout: settings.timeout ?? DEFAULT_TIMEOUT,
    retention: settings.retention ?? DEFAULT_RETENTION,
    onFailure: maskTarget(settings.onFailure),
    onSuccess: maskTarget(settings.onSuccess),
    lease: settings.lease ?? (settings.pull && DEFAULT_LEASE),
  };
}

function reasonFor(
  { free, parked, linedUp }: Pick<Counts, "free" | "parked" | "linedUp">,
  hold?: Hold,
): Hold | undefined {
  if (hold && (hold !== "consumer" || free.tasks > 0)) return hold;
  if (parked.tasks > 0) return "slots";
  return linedUp.tasks > 0 ? "group" : undefined;
}

const PULL_NEEDS_EMPTY = new Problem(
  "queue_not_empty",
  "The request would change `pull`, and the queue has unfinished tasks or schedules. Keep `pull` as it is, or let the tasks end and delete the schedules.",
);

export function queueRoutes({ store, guard, cursors }: ApiContext): Route[] {
  async function withCounts(queue: Queue, status = 200): Promise<Answer> {
    const [{ counts, schedules, oldestOverdueAtMs, ...late }, { hold, open }] = await Promise.all([
      countTasks(store, queue.name),
      readFlow(store, queue),
    ]);
    return answer(
      {
        ...view(queue),
        counts,
        schedules,
        oldestOverdueAt: oldestOverdueAtMs === undefined ? null : isoTime(oldestOverdueAtMs),
        waitingOn: counts.overdue > 0 ? reasonFor(late, hold) : undefined,
        breakerOpenedAt: open && isoTime(open.sinceMs),
        nextProbeAt: open && isoTime(open.probeAtMs),
      },
      status,
    );
  }

  async function change(name: string, edit: Parameters<typeof changeQueue>[2], creates = false): Promise<Answer> {
    const changed = await changeQueue(store, name, edit, { creates });
    if (changed === "holds-tasks") throw PULL_NEEDS_EMPTY;
    if (typeof changed === "string") throw changed === "missing" ? queueNotFound(name) : tooManyQueues();
    return withCounts(changed.queue, changed.created ? 201 : 200);
  }

  async function configure(
    { queue: name, body: given, caller }: Request<unknown, GivenSettings>,
    { creates = false, replaces = false },
  ): Promise<Answer> {
    for (const setting of ["perGroup", "pull", "lease", "onSuccess"] as const)
      if (given[setting]) await requireFormat2(store, setting);
    for (const path of ["target", "onFailure", "onSuccess"] as const) {
      const refusal = given[path] && (await guard.refusal(given[path]));
      if (refusal) throw badField(path, refusal);
    }
    const edit = (queue: QueueDocument): QueueDocument => {
      // A tenant's PUT that leaves out its quota keeps it.
      const kept = caller === "admin" ? {} : { maxTasks: queue.settings.maxTasks };
      const settings = mergeSettings(replaces ? kept : queue.settings, given);
      if (caller !== "admin" && settings.maxTasks !== queue.settings.maxTasks)
        throw new Problem("forbidden", "Only the admin key may change maxTasks.");
      return { ...queue, settings };
    };
    return change(name, edit, creates);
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
        const items = queues.flatMap((queue) => (queue && queue.phase !== "deleting" ? view(queue) : []));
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
      access: "read",
      replies: { 200: ["The queue.", replies.countedQueue] },
      handle: async ({ queue }) => withCounts(await existingQueue(store, queue)),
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
      replies: { 201: ["Created.", replies.countedQueue], 200: ["Replaced.", replies.countedQueue] },
      bodyIsOptional: true,
      handle: (request) => configure(request, { creates: true, replaces: request.hasBody }),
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
      replies: { 200: ["Changed.", replies.countedQueue] },
      handle: (request) => configure(request, {}),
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
      handle: ({ queue }) => change(queue, (document) => ({ ...document, paused: true })),
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/resume`,
      name: "resumeQueue",
      group: "Queues",
      summary: "Resume a queue",
      access: "manage",
      replies: { 200: ["Running.", replies.countedQueue] },
      handle: ({ queue }) => change(queue, (document) => ({ ...document, paused: undefined })),
    }),
    route({
      method: "DELETE",
      path: QUEUE_PATH,
      name: "deleteQueue",
      group: "Queues",
      summary: "Delete a queue",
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
        return answer({ name: queue, deleted: true });
      },
    }),
  ];
}
