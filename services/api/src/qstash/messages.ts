import { Problem } from "@belfry/shared/input";
import { limits, MINUTE_MS, type Task } from "@belfry/shared/model";
import { cancelTasks, findTasks, indexesFor, type Position, withLinesFirst } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { runInTurn } from "../operations/bulk.ts";
import { cancelTask, moveTask } from "../operations/change-task.ts";
import { notFound, QUEUE, type Request, type Route } from "./route.ts";
import { aboutSearch, findMessage, readSearch, type Search } from "./search.ts";
import { messageView } from "./views.ts";

export const UNFINISHED = ["scheduled", "running"] as const;
const CANCEL_FOR_MS = 4 * MINUTE_MS;

/** QStash no longer knows a message that has gone on meanwhile. */
export const asMissing =
  (id: string) =>
  (error: unknown): Promise<never> =>
    Promise.reject(error instanceof Problem && [404, 409].includes(error.status) ? notFound("Message", id) : error);

/** Cancels all that match and were there when it began. Answers how many. */
export async function cancelAll({ store, stopping }: ApiContext, request: Request, search: Search): Promise<number> {
  const [beganAtMs, untilMs, hangUp] = [store.clock.nowMs(), performance.now() + CANCEL_FOR_MS, request.hangUp()];
  const indexes = await withLinesFirst(store, QUEUE, indexesFor(store, QUEUE, search.filter), search.filter.group);
  const accepts = (task: Task): boolean =>
    !task.cancelAsked &&
    task.createdAtMs <= beganAtMs + 1 &&
    search.isInDates(task.createdAtMs) &&
    search.accepts(task);
  let [count, countBeforePass] = [0, 0];
  try {
    for (let from: Position | undefined; performance.now() < untilMs && !stopping.aborted && !hangUp.aborted; ) {
      const { found, next } = await findTasks(store, { indexes, accepts, from, limit: limits.batchTasks });
      const requests = found.map(({ task: { id } }) => ({ id, by: request.by, force: true }));
      const answers = await runInTurn(store, QUEUE, (shard, some) => cancelTasks(store, shard, some), requests);
      count += answers.filter(({ outcome }) => outcome === "cancelled" || outcome === "cancelling").length;
      // A task may slip behind the search, so it ends with a pass that finds none.
      if (!next && count === countBeforePass) return count;
      [from, countBeforePass] = [next, next ? countBeforePass : count];
    }
    throw new Problem(
      "store_unavailable",
      `${count} messages are cancelled so far. Send the request again for the rest.`,
    );
  } finally {
    await request.audit("tasks.cancel", { ...aboutSearch(search), count });
  }
}

export function messageRoutes(context: ApiContext): Route[] {
  const { store } = context;

  async function cancel({ name, caller, by }: Request): Promise<object> {
    const { id } = await findMessage(store, name, UNFINISHED);
    await cancelTask(store, caller, { queue: QUEUE, id, by }, { force: true }).catch(asMissing(name));
    return { cancelled: 1 };
  }

  async function runNow({ name, by }: Request): Promise<void> {
    const { id } = await findMessage(store, name, ["scheduled"]);
    await moveTask(store, { queue: QUEUE, id, by }, { delayMs: 0, isExact: true }).catch(asMissing(name));
  }

  return [
    ["GET", "/messages/:name", "read", async ({ name }) => messageView(await findMessage(store, name, UNFINISHED))],
    ["DELETE", "/messages/:name", "write", cancel],
    [
      "DELETE",
      "/messages",
      "write",
      async (request) => ({ cancelled: await cancelAll(context, request, readSearch(request, UNFINISHED)) }),
    ],
    ["POST", "/messages/:name/retry", "write", runNow],
  ];
}
