import { badField, fields, groupBody, ORDER_NEEDS_ONE } from "@belfry/shared/input";
import { ownId, waitingOn } from "@belfry/shared/model";
import { StoreUnavailable } from "@belfry/shared/platform";
import {
  changeGroup,
  copyQueue,
  type Group,
  type GroupChange,
  listGroups,
  readGroup,
  readRecords,
  supplyZone,
} from "@belfry/shared/store";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { causeFinder } from "../tasks/causes.ts";
import { DEFAULT_PAGE_ITEMS, pageFields } from "../tasks/filter.ts";
import { existingQueue } from "../tasks/problems.ts";

const GROUP_PATH = `${QUEUE_PATH}/groups/{group}`;
const MOST_TRIES = 10;

const position = z.object({
  partition: z.int().min(0),
  cursor: z.string().regex(/^\d+$/),
  after: z.string().optional(),
});

export function groupRoutes({ store, cursors }: ApiContext): Route[] {
  async function views(queue: string, groups: Group[]): Promise<z.input<typeof replies.group>[]> {
    const causeOf = causeFinder(store);
    const nextTasks = await readRecords(
      store,
      groups.flatMap(({ nextId }) => (nextId ? { queue, id: nextId } : [])),
    );
    return Promise.all(
      groups.map(async ({ name, unfinished, isPaused, nextId, settings }) => {
        const next = nextId ? nextTasks.shift() : undefined;
        return {
          group: name,
          unfinished,
          paused: isPaused,
          nextTaskId: nextId ? ownId(nextId) : null,
          waitingOn: next && waitingOn(next, store.clock.nowMs(), await causeOf(queue, next)),
          ...settings,
        };
      }),
    );
  }

  async function show(queue: string, group: string): Promise<Answer> {
    return answer((await views(queue, [await readGroup(store, queue, group)]))[0]);
  }

  async function change(
    { queue: name, group }: Request<unknown, unknown>,
    action: string,
    asked: GroupChange,
  ): Promise<Answer> {
    if (asked.settings?.hours?.timezone) await supplyZone(store, asked.settings.hours.timezone);
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const queue = await existingQueue(store, name);
      const inherited = queue.settings.perGroup?.concurrency ?? 1;
      if (asked.settings?.ordered && (asked.settings.concurrency ?? inherited) > 1)
        throw badField(
          "ordered",
          `${ORDER_NEEDS_ONE}, and the queue's perGroup has ${inherited}; add "concurrency": 1`,
        );
      const { ordered, concurrency = 1 } = asked.settings ?? {};
      if (queue.settings.perGroup?.ordered && concurrency > 1 && ordered !== false)
        throw badField(
          "concurrency",
          'above 1 would end the order that the queue\'s perGroup asks for; add "ordered": false if you mean that',
        );
      const outcome = await changeGroup(store, queue, group, asked);
      if (outcome === "changed") return audited(await show(name, group), action, { group, settings: asked.settings });
      if (outcome === "unknown-queue") await copyQueue(store, queue);
    }
    throw new StoreUnavailable("the queue keeps changing");
  }

  return [
    route({
      method: "GET",
      path: `${QUEUE_PATH}/groups`,
      name: "listGroups",
      group: "Groups",
      summary: "List the groups that have unfinished tasks or settings",
      description: "Each page is sorted by name, and the pages are in no order. A group may be on two of them.",
      access: "read",
      query: fields(pageFields),
      replies: { 200: ["A page.", replies.pageOf(replies.group)] },
      async handle({ queue, query: { cursor, limit = DEFAULT_PAGE_ITEMS } }) {
        await existingQueue(store, queue);
        const { groups, next } = await listGroups(store, queue, limit, cursors.decode(cursor, position));
        return answer({ items: await views(queue, groups), nextCursor: cursors.encode(next) });
      },
    }),
    route({
      method: "GET",
      path: GROUP_PATH,
      name: "getGroup",
      group: "Groups",
      summary: "Read a group",
      description: "A group is never created or missing: one that nothing has named is empty.",
      access: "read",
      replies: { 200: ["The group.", replies.group] },
      async handle({ queue, group }) {
        await existingQueue(store, queue);
        return show(queue, group);
      },
    }),
    route({
      method: "PUT",
      path: GROUP_PATH,
      name: "putGroup",
      group: "Groups",
      summary: "Give a group its own settings",
      description: "They replace those that it had. What they leave out comes from the queue's `perGroup`.",
      access: "manage",
      body: groupBody,
      replies: { 200: ["Changed.", replies.group] },
      handle: (request) => change(request, "group.update", { settings: request.body }),
    }),
    route({
      method: "DELETE",
      path: GROUP_PATH,
      name: "resetGroup",
      group: "Groups",
      summary: "Take a group's own settings away",
      description: "Its tasks and its pause stay.",
      access: "manage",
      replies: { 200: ["It has the queue's `perGroup` again.", replies.group] },
      handle: (request) => change(request, "group.reset", { settings: {} }),
    }),
    route({
      method: "POST",
      path: `${GROUP_PATH}/pause`,
      name: "pauseGroup",
      group: "Groups",
      summary: "Pause a group",
      description: "After the answer none of its attempts starts, until it is resumed. It still accepts tasks.",
      access: "manage",
      replies: { 200: ["Paused.", replies.group] },
      handle: (request) => change(request, "group.pause", { isPaused: true }),
    }),
    route({
      method: "POST",
      path: `${GROUP_PATH}/resume`,
      name: "resumeGroup",
      group: "Groups",
      summary: "Resume a group",
      access: "manage",
      replies: { 200: ["Running.", replies.group] },
      handle: (request) => change(request, "group.resume", { isPaused: false }),
    }),
  ];
}
