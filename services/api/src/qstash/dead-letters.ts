// A dead letter is a dead task, and its id is its message's.
import { ownId, type Task } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import { indexesFor, logFor, purgeTasks, SCRIPT_TASKS } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { type Action, runInTurn } from "../operations/bulk.ts";
import { redriveAll } from "../operations/redrive.ts";
import { position } from "../tasks/filter.ts";
import { notFound, QUEUE, type Request, type Route } from "./route.ts";
import {
  aboutSearch,
  findMessage,
  findPage,
  type Page,
  readSearch,
  type Search,
  withBodies,
  withOnly,
} from "./search.ts";
import { messageView } from "./views.ts";

const DEAD = ["dead"] as const;

function letterView(task: Task): object {
  const { status = 0, response, error } = task.history.at(-1) ?? {};
  return {
    ...messageView(task),
    dlqId: ownId(task.id),
    responseStatus: status,
    responseBody: status ? response : error,
  };
}

export function deadLetterRoutes(context: ApiContext): Route[] {
  const { store, cursors } = context;
  const cursorOf = ({ next }: Page): string | undefined => cursors.encode(next) ?? undefined;

  /** Newest first, so one that is retried and dies again is not met twice. */
  function find({ filter, accepts, isInDates, count, cursor }: Search): Promise<Page> {
    const indexes = filter.ids ? indexesFor(store, QUEUE, filter) : [logFor(store, QUEUE, filter)];
    const isWanted = (task: Task): boolean => accepts(task) && isInDates(task.finishedAtMs ?? 0);
    return findPage(store, indexes, isWanted, Math.max(1, count), cursors.decode(cursor, position));
  }

  async function list(request: Request): Promise<object> {
    const page = await withBodies(store, await find(readSearch(request, DEAD)));
    return { messages: page.found.map(({ task }) => letterView(task)), cursor: cursorOf(page) };
  }

  /** Answers the ids of those that it was done to. */
  async function actOn(request: Request, { name, done, admit, run }: Action) {
    const search = readSearch(request, DEAD);
    const page = await find(search);
    const room = await admit?.(page.found.length);
    let tasks = page.found.map(({ task }) => task);
    try {
      if (room && room.count < tasks.length) {
        [page.next, tasks] = [page.found[room.count]?.before, tasks.slice(0, room.count)];
        // Whoever names ids does not follow a cursor.
        if (room.count === 0 || search.filter.ids) throw room.refusal;
      }
      const requestFor = ({ id, version }: Task) => ({ id, by: request.by, ifVersions: [version] });
      // One by one, since the answers of several come in another order.
      const answers: Awaited<ReturnType<typeof run>>[] = [];
      for (const some of chunks(tasks, SCRIPT_TASKS))
        answers.push(...(await Promise.all(some.map((task) => run([task], requestFor)))));
      const ids = tasks.filter((_, index) => answers[index]?.[0]?.outcome === done).map(({ id }) => ownId(id));
      await request.audit(`tasks.${name}`, { ...aboutSearch(search), state: "dead", count: ids.length });
      return { ids, cursor: cursorOf(page) };
    } finally {
      room?.release(tasks.length);
    }
  }

  const purging: Action = {
    name: "purge",
    states: DEAD,
    done: "purged",
    run: (tasks, requestFor) =>
      runInTurn(store, QUEUE, (shard, some) => purgeTasks(store, shard, some), tasks.map(requestFor)),
  };

  async function remove(request: Request): Promise<object> {
    const { name } = request;
    const { ids, cursor } = await actOn(withOnly(request, "dlqIds"), purging);
    if (name && ids.length === 0) throw notFound("Message", name);
    return { deleted: ids.length, cursor };
  }

  async function retry(request: Request): Promise<object> {
    const { name, caller } = request;
    const { ids, cursor } = await actOn(
      withOnly(request, "dlqIds"),
      redriveAll(context, caller, QUEUE, "redrive", () => 0),
    );
    if (name && ids.length === 0) throw notFound("Message", name);
    return name ? { messageId: name } : { responses: ids.map((messageId) => ({ messageId })), cursor };
  }

  return [
    ["GET", "/dlq", "read", list],
    ["GET", "/dlq/:name", "read", async ({ name }) => letterView(await findMessage(store, name, DEAD))],
    ["DELETE", "/dlq", "write", remove],
    ["DELETE", "/dlq/:name", "write", remove],
    ["POST", "/dlq/retry", "write", retry],
    ["POST", "/dlq/retry/:name", "write", retry],
  ];
}
