import { badField, fields, flag, inGroup, readBounds, time, timezone } from "@belfry/shared/input";
import { isoTime, MINUTE_MS } from "@belfry/shared/model";
import { Bookmark, readSchedule } from "@belfry/shared/store";
import type { z } from "zod";
import { refuseIfFull } from "../admission/quota.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, audited, QUEUE_PATH, type Route, route } from "../http/route.ts";
import { backfill } from "../schedules/backfill.ts";
import { aboutSchedule, scheduleNotFound } from "../schedules/view.ts";
import { existingQueue } from "../tasks/problems.ts";

const stretchBody = fields({
  from: time("The earliest occurrence."),
  to: time("The latest. It must have passed."),
  timezone: timezone.describe("Places those two, if they have no offset. By default, the schedule's.").nullish(),
  dryRun: flag("Only count.").nullish(),
}).meta({ examples: [{ from: "2025-03-01T00:00:00Z", to: "2025-03-08T00:00:00Z", dryRun: true }] });

function readStretch(body: z.output<typeof stretchBody>, zone: string, nowMs: number): [fromMs: number, toMs: number] {
  const [fromMs, toMs] = readBounds(body, "from", "to", body.timezone ?? zone);
  if (fromMs === undefined) throw badField("from", "is required");
  if (toMs === undefined) throw badField("to", "is required");
  // The caller's clock may be a little ahead.
  if (toMs > nowMs + MINUTE_MS) throw badField("to", `must have passed, and it is now ${isoTime(nowMs)}`);
  return [fromMs, toMs];
}

export function backfillRoutes({ store, admission }: ApiContext): Route[] {
  return [
    route({
      method: "POST",
      path: `${QUEUE_PATH}/schedules/{id}/backfill`,
      name: "backfillSchedule",
      group: "Schedules",
      summary: "Create the occurrences of a past stretch that are not stored",
      description: "They run at once. Does bounded work: repeat the request until `hasMore` is false.",
      access: "write",
      query: inGroup,
      body: stretchBody,
      replies: { 200: ["How many were created.", replies.bulkResult] },
      async handle({ queue, id, body, caller }) {
        const stored = await readSchedule(store, queue, id);
        if (!stored) throw await scheduleNotFound(store, queue, id);
        const nowMs = Math.floor(store.clock.nowMs());
        const [fromMs, toMs] = readStretch(body, stored.schedule.timezone, nowMs);
        const stretch = { fromMs, toMs: Math.min(toMs, nowMs), dryRun: body.dryRun ?? false };
        if (stretch.dryRun) {
          const { count, nextMs } = await backfill(store, queue, stored, stretch);
          return answer({ count, hasMore: nextMs !== undefined });
        }

        const bookmark = new Bookmark<number>(store, [queue, "backfill", id, stored.schedule.rule, fromMs, toMs]);
        stretch.fromMs = (await bookmark.read()) ?? fromMs;
        await refuseIfFull(store, await existingQueue(store, queue));
        const { count, nextMs } = await backfill(store, queue, stored, stretch, (tasks) =>
          admission.roomFor(caller, tasks),
        );
        await bookmark.write(nextMs);
        const detail = { ...aboutSchedule(id), from: isoTime(fromMs), to: isoTime(toMs), count };
        return audited(answer({ count, hasMore: nextMs !== undefined }), "schedule.backfill", detail);
      },
    }),
  ];
}
