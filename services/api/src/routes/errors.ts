import { fields } from "@belfry/shared/input";
import { errorKindOf, lastErrorOf } from "@belfry/shared/model";
import { groupBy } from "@belfry/shared/platform";
import { findTasks, indexesFor, matches } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, QUEUE_PATH, type Route, route } from "../http/route.ts";
import { filterParameters, pageFields, position, toFilter } from "../tasks/filter.ts";
import { existingQueue } from "../tasks/problems.ts";

const TASKS_PER_PAGE = 2000;

export function errorRoutes({ store, cursors }: ApiContext): Route[] {
  return [
    route({
      method: "GET",
      path: `${QUEUE_PATH}/errors`,
      name: "countErrors",
      group: "Tasks",
      summary: "Count dead tasks by the kind of their last error",
      description:
        "A page counts up to 2,000 tasks, so add the pages up. With a `state`, it counts those tasks instead.",
      access: "read",
      query: fields({ ...filterParameters, cursor: pageFields.cursor }),
      replies: { 200: ["A page, the commonest kind first.", replies.pageOf(replies.errorCount)] },
      async handle({ queue, query }) {
        const filter = toFilter({ ...query, state: query.state ?? "dead" });
        await existingQueue(store, queue);
        const { found, next } = await findTasks(store, {
          indexes: indexesFor(store, queue, filter),
          accepts: (task) => matches(task, filter),
          from: cursors.decode(query.cursor, position),
          limit: TASKS_PER_PAGE,
        });
        const errors = found.flatMap(({ task }) => lastErrorOf(task) ?? []);
        const items = [...groupBy(errors, errorKindOf)]
          .map(([errorKind, all]) => ({ errorKind, count: all.length, error: all.at(-1) }))
          .sort((a, b) => b.count - a.count);
        return answer({ items, nextCursor: cursors.encode(next) });
      },
    }),
  ];
}
