import { fields, flag, groupBody } from "@belfry/shared/input";
import { changedPaths, type Queue } from "@belfry/shared/model";
import { listGroups, readGroup } from "@belfry/shared/store";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import { configureGroup, editGroup, inputOf, setGroupPause } from "../groups/edit.ts";
import { groupViews } from "../groups/view.ts";
import * as replies from "../http/replies.ts";
import {
  type Answer,
  answer,
  audited,
  GROUP_PATH,
  QUEUE_PATH,
  type Request,
  type Route,
  route,
} from "../http/route.ts";
import { DEFAULT_PAGE_ITEMS, pageFields } from "../tasks/filter.ts";
import { existingQueue } from "../tasks/problems.ts";

const position = z.object({
  partition: z.int().min(0),
  cursor: z.string().regex(/^\d+$/),
  after: z.string().optional(),
});

type Asked = Request<unknown, unknown>;

const NOT_EMPTY: [string, z.ZodType] = ["`group_not_empty`, where it would lose its target.", replies.problem];

export function groupRoutes(context: ApiContext): Route[] {
  const { store, cursors } = context;

  const storedTargets: Route["storedTargets"] = async ({ queue, group }) =>
    (await readGroup(store, await existingQueue(store, queue), group)).endpoint;

  async function show(queue: Queue, { group, caller }: Asked): Promise<Answer> {
    return answer((await groupViews(store, queue, caller, [await readGroup(store, queue, group)]))[0]);
  }

  /** Of a target the audit trail has only the paths that changed, since even a URL may hold a secret. */
  async function change(request: Asked, action: string, edit: Parameters<typeof editGroup>[3]): Promise<Answer> {
    const { queue, before, after } = await editGroup(store, request.queue, request.group, edit);
    const changed = changedPaths(inputOf(before), inputOf(after));
    return audited(await show(queue, request), action, { group: request.group, changed, settings: after.settings });
  }

  const setPause = (isPaused: boolean) => async (request: Asked) => {
    const queue = await setGroupPause(store, request.queue, request.group, isPaused);
    return audited(await show(queue, request), isPaused ? "group.pause" : "group.resume", { group: request.group });
  };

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
      async handle({ queue: name, caller, query: { cursor, limit = DEFAULT_PAGE_ITEMS } }) {
        const queue = await existingQueue(store, name);
        const { groups, next } = await listGroups(store, queue, limit, cursors.decode(cursor, position));
        return answer({ items: await groupViews(store, queue, caller, groups), nextCursor: cursors.encode(next) });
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
      handle: async (request) => show(await existingQueue(store, request.queue), request),
    }),
    route({
      method: "PUT",
      path: GROUP_PATH,
      name: "putGroup",
      group: "Groups",
      summary: "Give a group its own settings",
      description:
        "They replace those that it had. What they leave out comes from the queue. With a `target`, the group is a customer's endpoint.",
      access: "manage",
      body: groupBody,
      storedTargets,
      query: fields({ dryRun: flag("Change nothing, and answer which fields would change.").optional() }),
      replies: { 200: ["Changed. For a dry run, only `changed`.", replies.groupOrChanges], 409: NOT_EMPTY },
      async handle(request) {
        const edit = configureGroup(context, request.body, true);
        if (!request.query.dryRun) return change(request, "group.update", edit);
        const queue = await existingQueue(store, request.queue);
        const before = await readGroup(store, queue, request.group);
        return answer({ changed: changedPaths(inputOf(before), inputOf(await edit(before, queue))) });
      },
    }),
    route({
      method: "PATCH",
      path: GROUP_PATH,
      name: "patchGroup",
      group: "Groups",
      summary: "Change some of a group's own settings",
      description: "`null` resets a setting, and each is replaced whole.",
      access: "manage",
      body: groupBody,
      storedTargets,
      replies: { 200: ["Changed.", replies.group], 409: NOT_EMPTY },
      handle: (request) => change(request, "group.update", configureGroup(context, request.body, false)),
    }),
    route({
      method: "DELETE",
      path: GROUP_PATH,
      name: "resetGroup",
      group: "Groups",
      summary: "Take a group's own settings and secrets away",
      description: "Its tasks and its pause stay.",
      access: "manage",
      replies: { 200: ["It has the queue's `perGroup` again.", replies.group], 409: NOT_EMPTY },
      handle: (request) => change(request, "group.reset", () => ({})),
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
      handle: setPause(true),
    }),
    route({
      method: "POST",
      path: `${GROUP_PATH}/resume`,
      name: "resumeGroup",
      group: "Groups",
      summary: "Resume a group",
      description: "That also closes its breaker.",
      access: "manage",
      replies: { 200: ["Running.", replies.group] },
      handle: setPause(false),
    }),
  ];
}
