import { badField, fields, groupName, inGroup, Problem, scheduleDeletion, tag } from "@belfry/shared/input";
import { fullId, lastTaskIdOf, limits, ownId, type Schedule, taskJson } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import { readSchedule, readTask, scheduleIds } from "@belfry/shared/store";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, QUEUE_PATH, type Route, route } from "../http/route.ts";
import type { ScheduleEditor } from "../schedules/editor.ts";
import { pastRuns } from "../schedules/past-runs.ts";
import { aboutSchedule, scheduleJson, scheduleNotFound } from "../schedules/view.ts";
import { causeFinder } from "../tasks/causes.ts";
import { DEFAULT_PAGE_ITEMS, PAGE_BYTES, pageFields } from "../tasks/filter.ts";
import { existingQueue, taskAnswer, taskNotFound } from "../tasks/problems.ts";

const SCHEDULE_PATH = `${QUEUE_PATH}/schedules/{id}`;

export function scheduleRoutes({ store, cursors, admission }: ApiContext, editor: ScheduleEditor): Route[] {
  async function show(queue: string, id: string): Promise<Answer> {
    const stored = await readSchedule(store, queue, id);
    if (!stored) throw await scheduleNotFound(store, queue, id);
    return { status: 200, json: scheduleJson(queue, stored) };
  }

  function setPaused(paused: true | undefined): Route["handle"] {
    return async ({ queue, id }) => {
      await editor.setPaused(queue, id, paused);
      return audited(await show(queue, id), paused ? "schedule.pause" : "schedule.resume", aboutSchedule(id));
    };
  }

  return [
    route({
      method: "GET",
      path: SCHEDULE_PATH,
      name: "getSchedule",
      group: "Schedules",
      summary: "Read a schedule",
      access: "read",
      query: inGroup,
      replies: { 200: ["The schedule.", replies.schedule] },
      handle: ({ queue, id }) => show(queue, id),
    }),
    route({
      method: "GET",
      path: `${QUEUE_PATH}/schedules`,
      name: "listSchedules",
      group: "Schedules",
      summary: "List a queue's schedules, by group and id",
      access: "read",
      query: fields({ tag: tag.optional(), group: groupName("Only those of this group.").optional(), ...pageFields }),
      replies: { 200: ["A page.", replies.pageOf(replies.schedule)] },
      async handle({ queue, query: { tag, group, cursor, limit = DEFAULT_PAGE_ITEMS } }) {
        await existingQueue(store, queue);
        const { ids, hasMore } = await scheduleIds(store, queue, {
          tag,
          group,
          limit,
          afterId: cursors.decode(cursor, z.string()),
        });
        const items: string[] = [];
        let [bytes, read] = [0, 0];
        for (const some of chunks(ids, 16)) {
          if (bytes > PAGE_BYTES) break;
          for (const stored of await Promise.all(some.map((id) => readSchedule(store, queue, id)))) {
            if (stored) items.push(scheduleJson(queue, stored));
            bytes += stored?.payload.length ?? 0;
          }
          read += some.length;
        }
        const nextCursor = cursors.encode(hasMore || read < ids.length ? ids[read - 1] : undefined);
        return { status: 200, json: `{"items":[${items.join(",")}],"nextCursor":${JSON.stringify(nextCursor)}}` };
      },
    }),
    route({
      method: "GET",
      path: `${SCHEDULE_PATH}/runs`,
      name: "listRuns",
      group: "Schedules",
      summary: "See a schedule's last 20 runs",
      description: "In a large queue it may lack some that were triggered, or ran before a pause or a change.",
      access: "read",
      query: inGroup,
      replies: { 200: ["Those that are still stored.", replies.runs] },
      async handle({ queue, id }) {
        const stored = await readSchedule(store, queue, id);
        if (!stored) throw await scheduleNotFound(store, queue, id);
        const causeOf = causeFinder(store);
        const items = (await pastRuns(store, queue, stored.schedule)).map(async (task) => {
          const payloadOmitted = task.payloadOmitted || (task.payloadApart && task.state !== "succeeded");
          return taskJson(queue, { ...task, payloadOmitted }, store.clock.nowMs(), await causeOf(queue, task));
        });
        return { status: 200, json: `{"items":[${await Promise.all(items)}]}` };
      },
    }),
    route({
      method: "POST",
      path: `${SCHEDULE_PATH}/pause`,
      name: "pauseSchedule",
      group: "Schedules",
      summary: "Pause a schedule",
      description: "After the answer it creates no task, until it is resumed. Those that it has created go on.",
      access: "write",
      query: inGroup,
      replies: { 200: ["Paused.", replies.schedule] },
      handle: setPaused(true),
    }),
    route({
      method: "POST",
      path: `${SCHEDULE_PATH}/resume`,
      name: "resumeSchedule",
      group: "Schedules",
      summary: "Resume a schedule",
      description: "The time that it spent paused is not caught up.",
      access: "write",
      query: inGroup,
      replies: { 200: ["Running.", replies.schedule] },
      handle: setPaused(undefined),
    }),
    route({
      method: "POST",
      path: `${SCHEDULE_PATH}/trigger`,
      name: "triggerSchedule",
      group: "Schedules",
      summary: "Run a schedule once, now",
      description: "Also while it is paused or has ended. It does not count towards `maxRuns`, or move `nextRunAt`.",
      access: "write",
      query: inGroup,
      replies: { 201: ["The new task.", replies.task] },
      async handle({ queue, id, caller }) {
        const trigger = () =>
          editor.edit(queue, id, (old, nowMs) => {
            if (!old) return {};
            // Two in one millisecond would have one id.
            const atMs = Math.max(nowMs, (old.lastRunAtMs ?? 0) + 1);
            return {
              schedule: { ...old, lastRunAtMs: atMs, lastWasTriggered: true },
              runAtMs: [atMs],
              isTriggered: true,
            };
          });
        const edited = await admission.letOne(caller, trigger);
        if (edited instanceof Problem || edited.outcome === "missing") throw await scheduleNotFound(store, queue, id);
        const taskId = lastTaskIdOf(edited.schedule as Schedule) as string;
        const task = await readTask(store, { queue, id: taskId });
        if (!task) throw await taskNotFound(store, queue, taskId);
        return audited(taskAnswer(store, queue, task, 201), "schedule.trigger", aboutSchedule(id));
      },
    }),
    route({
      method: "DELETE",
      path: SCHEDULE_PATH,
      name: "deleteSchedule",
      group: "Schedules",
      summary: "Delete a schedule",
      description: "The tasks that it has created go on.",
      access: "write",
      query: inGroup,
      replies: { 200: ["Deleted.", replies.deletedSchedule] },
      async handle({ queue, id }) {
        if (!(await editor.remove(queue, id))) throw await scheduleNotFound(store, queue, id);
        return audited(answer({ id: ownId(id), deleted: true }), "schedule.delete", aboutSchedule(id));
      },
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/schedules/delete`,
      name: "deleteSchedules",
      group: "Schedules",
      summary: "Delete schedules, by their ids, a tag or a group",
      description: "Deletes up to 1,000: repeat the request until `hasMore` is false.",
      access: "write",
      body: scheduleDeletion,
      replies: { 200: ["How many were deleted.", replies.bulkResult] },
      async handle({ queue, body }) {
        const [tag, group] = [body.tag ?? undefined, body.group ?? undefined];
        if (body.ids ? tag : !(tag ?? group))
          throw badField("ids", "or tag is required, and only one of them; or give a group alone");
        await existingQueue(store, queue);
        const { ids, hasMore } = body.ids
          ? { ids: body.ids.map((id) => fullId(id, group)), hasMore: false }
          : await scheduleIds(store, queue, { tag, group, limit: limits.batchTasks });
        const removed = await Promise.all(ids.map((id) => editor.remove(queue, id, tag)));
        const count = removed.filter(Boolean).length;
        return audited(answer({ count, hasMore }), "schedules.delete", {
          ids: body.ids ?? undefined,
          tag,
          group,
          count,
        });
      },
    }),
  ];
}
