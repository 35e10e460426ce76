import type { Problem } from "@belfry/shared/input";
import { explain, groupOf, isoTime, lastTaskIdOf, ownId, withContent } from "@belfry/shared/model";
import { groupsWithSchedule, type Store, type StoredSchedule } from "@belfry/shared/store";
import { existingQueue, GROUPS_NAMED, notFound } from "../tasks/problems.ts";

const timeOf = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : isoTime(ms));

export function scheduleJson(queue: string, stored: Omit<StoredSchedule, "stamp">): string {
  const { schedule } = stored;
  const lastTaskId = lastTaskIdOf(schedule);
  const fields = {
    id: ownId(schedule.id),
    queue,
    group: groupOf(schedule.id),
    [schedule.kind]: schedule.rule,
    dialect: schedule.dialect,
    ...explain(schedule),
    timezone: schedule.timezone,
    startAt: timeOf(schedule.startAtMs),
    endAt: timeOf(schedule.endAtMs),
    maxRuns: schedule.maxRuns,
    overlap: schedule.overlap ?? "allow",
    misfire: schedule.misfire ?? "latest",
    priority: stored.spec.priority,
    paused: schedule.paused ?? false,
    createdAt: isoTime(schedule.createdAtMs),
    runs: schedule.runs,
    nextRunAt: timeOf(schedule.nextRunAtMs) ?? null,
    lastRunAt: timeOf(schedule.lastRunAtMs) ?? null,
    lastTaskId: lastTaskId ? ownId(lastTaskId) : null,
  };
  return withContent(fields, stored);
}

/** For the audit trail. */
export const aboutSchedule = (id: string): object => ({ id: ownId(id), group: groupOf(id) });

export async function scheduleNotFound(store: Store, queue: string, id: string): Promise<Problem> {
  await existingQueue(store, queue);
  return notFound("schedule", queue, id, await groupsWithSchedule(store, queue, ownId(id), GROUPS_NAMED + 1));
}
