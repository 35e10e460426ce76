import { Problem } from "@belfry/shared/input";
import { type Group, type GroupPosition, listGroups, readQueue } from "@belfry/shared/store";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import { editGroup } from "../groups/edit.ts";
import type { GroupLimits } from "./group-limits.ts";
import { existingGroup, nameIn, QUEUE_PREFIX, queueGroup, queueLimits, setPause } from "./groups.ts";
import { cancelAll, UNFINISHED } from "./messages.ts";
import { checkedName, jsonOf, QUEUE, type Request, type Route } from "./route.ts";
import { readSearch, withOnly } from "./search.ts";

const PAGE_GROUPS = 1000;
const MOST_PAGES = 100;

const upsert = z.strictObject({
  queueName: z.string(),
  parallelism: z.int().min(1).max(100_000).default(1),
  paused: z.boolean().optional(),
});

/** A group has no times of its own. */
const queueView = ({ name, settings, unfinished, pause }: Group, createdAt: number): object => ({
  ...{ name: nameIn(name, QUEUE_PREFIX), createdAt, updatedAt: createdAt },
  ...{ parallelism: settings?.concurrency ?? 1, lag: unfinished, paused: pause !== undefined },
});

export function queueRoutes(context: ApiContext, limits: GroupLimits): Route[] {
  const { store } = context;
  const existing = ({ name }: Request) => existingGroup(store, queueGroup(name));

  async function put(request: Request): Promise<void> {
    const { queueName, parallelism, paused } = jsonOf(request, upsert);
    const group = queueGroup(checkedName("queueName", queueName));
    if (paused) await setPause(store, request, group, true);
    await limits.set(request, group, queueLimits(parallelism));
    if (paused === false && (await existingGroup(store, group)).pause) await setPause(store, request, group, false);
  }

  async function list(): Promise<object[]> {
    const [queue, found] = [await readQueue(store, QUEUE), new Map<string, object>()];
    if (!queue) return [];
    for (let pages = 0, from: GroupPosition | undefined; pages < MOST_PAGES; pages++) {
      const { groups, next } = await listGroups(store, queue, PAGE_GROUPS, from);
      for (const group of groups)
        if (nameIn(group.name, QUEUE_PREFIX)) found.set(group.name, queueView(group, queue.createdAtMs));
      if (!next) return [...found.keys()].sort().map((name) => found.get(name) as object);
      from = next;
    }
    throw new Problem(
      "too_large",
      `There are too many queues and flow control keys for one list. Page through /v1/queues/${QUEUE}/groups.`,
    );
  }

  /** Its messages go with it. */
  async function remove(request: Request): Promise<void> {
    const { name: group } = await existing(request);
    await cancelAll(context, request, readSearch(withOnly(request, "queueName"), UNFINISHED));
    await editGroup(store, QUEUE, group, () => ({}));
    limits.forget(group);
    await request.audit("group.reset", { group });
    if ((await existing(request).catch(() => undefined))?.pause) await setPause(store, request, group, false);
  }

  const pausing = (isPaused: boolean) => async (request: Request) =>
    setPause(store, request, (await existing(request)).name, isPaused);

  return [
    ["POST", "/queues", "manage", put],
    ["GET", "/queues", "read", list],
    [
      "GET",
      "/queues/:name",
      "read",
      (request) => existing(request).then((group) => queueView(group, group.createdAtMs)),
    ],
    ["DELETE", "/queues/:name", "manage", remove],
    ["POST", "/queues/:name/pause", "manage", pausing(true)],
    ["POST", "/queues/:name/resume", "manage", pausing(false)],
  ];
}
