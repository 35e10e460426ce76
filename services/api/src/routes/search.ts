import { badField, fields, groupName, milliseconds, readBounds, tag, time, timezone } from "@belfry/shared/input";
import { DAY_MS, formatDuration, HOUR_MS, isoTime, MINUTE_MS, SECOND_MS, taskJson } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import {
  everyQueueIndex,
  findTasks,
  forecast,
  groupedIdIndex,
  indexesFor,
  isFinished,
  logFor,
  matches,
  readTask,
  type Search,
  tagIndex,
} from "@belfry/shared/store";
import { maySee } from "../access/caller.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, QUEUE_PATH, type Route, route } from "../http/route.ts";
import { causeFinder } from "../tasks/causes.ts";
import { DEFAULT_PAGE_ITEMS, id, listQuery, PAGE_BYTES, pageFields, position, toFilter } from "../tasks/filter.ts";
import { existingQueue } from "../tasks/problems.ts";

const MAX_STEPS = 500;

export function searchRoutes({ store, cursors }: ApiContext): Route[] {
  async function page(
    search: Pick<Search, "indexes" | "accepts">,
    query: { limit?: number; cursor?: string },
  ): Promise<Answer> {
    const from = cursors.decode(query.cursor, position);
    let { found, next } = await findTasks(store, { ...search, from, limit: query.limit ?? DEFAULT_PAGE_ITEMS });
    const items: string[] = [];
    const causeOf = causeFinder(store);
    let bytes = 0;
    // Large payloads are read a few at a time, and end the page early.
    for (const some of chunks(found, 16)) {
      const tasks = await Promise.all(
        some.map(({ queue, task }) => (task.payloadApart ? readTask(store, { queue, id: task.id }) : task)),
      );
      const causes = await Promise.all(some.map(({ queue }, index) => tasks[index] && causeOf(queue, tasks[index])));
      for (const [index, { queue }] of some.entries()) {
        const task = tasks[index];
        if (!task || !search.accepts(task, queue)) continue;
        const json = taskJson(queue, task, store.clock.nowMs(), causes[index]);
        items.push(json);
        bytes += json.length;
      }
      if (bytes > PAGE_BYTES && some.at(-1) !== found.at(-1)) {
        next = some.at(-1)?.position;
        break;
      }
    }
    return { status: 200, json: `{"items":[${items.join(",")}],"nextCursor":${JSON.stringify(cursors.encode(next))}}` };
  }

  return [
    route({
      method: "GET",
      path: `${QUEUE_PATH}/tasks`,
      name: "listTasks",
      group: "Tasks",
      summary: "List a queue's tasks",
      description: "Every condition must hold. With `state=scheduled` and no `tag` or `ids`, tasks come in due order.",
      access: "read",
      query: listQuery,
      replies: { 200: ["A page.", replies.pageOf(replies.task)] },
      async handle({ queue, query }) {
        const filter = toFilter(query);
        if (query.order && query.state && !isFinished(query.state))
          throw badField("order", `lists finished tasks, so it cannot be given with the state ${query.state}`);
        await existingQueue(store, queue);
        const indexes = query.order ? [logFor(store, queue, filter)] : indexesFor(store, queue, filter);
        return page({ indexes, accepts: (task) => matches(task, filter) }, query);
      },
    }),
    route({
      method: "GET",
      path: "/v1/tasks",
      name: "findTasks",
      group: "Tasks",
      summary: "Find tasks in any queue and group, by id or tag",
      access: "read",
      query: fields({
        id: id.optional(),
        tag: tag.optional(),
        group: groupName("Only those of this group.").optional(),
        ...pageFields,
      }),
      replies: { 200: ["A page, from the queues that the key covers.", replies.pageOf(replies.task)] },
      async handle({ query, caller }) {
        const indexes =
          query.id === undefined
            ? query.tag && [tagIndex(store, query.tag)]
            : [everyQueueIndex(store, query.id), groupedIdIndex(store, [query.id])];
        if (!indexes) throw badField("id", "or tag is required");
        return page(
          {
            indexes,
            accepts: (task, queue) => maySee(caller, queue) && matches(task, { tag: query.tag, group: query.group }),
          },
          query,
        );
      },
    }),
    route({
      method: "GET",
      path: `${QUEUE_PATH}/forecast`,
      name: "getForecast",
      group: "Queues",
      summary: "Count the tasks that are due in each step of a period",
      description: "It includes the next occurrence of each schedule.",
      access: "read",
      query: fields({
        from: time("Now by default.").optional(),
        to: time("Not included. A day after `from` by default.").optional(),
        step: milliseconds(
          "At most 500 steps. By default a second, minute, hour or day, whichever is the first to fit.",
          "1h",
        ).optional(),
        timezone: timezone.optional(),
      }),
      replies: { 200: ["The steps, in order.", replies.forecast] },
      async handle({ queue, query }) {
        const bounds = readBounds(query, "from", "to", query.timezone);
        const [fromMs = Math.floor(store.clock.nowMs()), toMs = fromMs + DAY_MS] = bounds;
        if (toMs <= fromMs) throw badField("to", "must be after from");
        const leastMs = Math.ceil((toMs - fromMs) / MAX_STEPS);
        const stepMs =
          query.step ??
          [SECOND_MS, MINUTE_MS, HOUR_MS].find((ms) => ms >= leastMs) ??
          Math.ceil(leastMs / DAY_MS) * DAY_MS;
        if (stepMs < leastMs)
          throw badField(
            "step",
            `gives more than the limit of ${MAX_STEPS} steps; use at least ${formatDuration(leastMs)}`,
          );
        await existingQueue(store, queue);
        const counts = await forecast(store, queue, fromMs, toMs, stepMs);
        return answer({ steps: counts.map((count, step) => ({ at: isoTime(fromMs + step * stepMs), count })) });
      },
    }),
  ];
}
