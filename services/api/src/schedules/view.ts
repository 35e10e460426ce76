import { groupOf, isoTime, lastTaskIdOf, ownId, withContent } from "@belfry/shared/model";
import type { StoredSchedule } from "@belfry/shared/store";

const timeOf = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : isoTime(ms));

export function scheduleJson(queue: string, stored: Omit<StoredSchedule, "stamp">): string {
  const { schedule } = stored;
  const lastTaskId = lastTaskIdOf(schedule);
  const fields = {
    id: ownId(schedule.id),
    queue,
    group: groupOf(schedule.id),
    [schedule.kind]: schedule.rule,
    timezone: schedule.timezone,
    startAt: timeOf(schedule.startAtMs),
    endAt: timeOf(schedule.endAtMs),
    maxRuns: schedule.maxRuns,
    overlap: schedule.overlap ?? "allow",
    misfire: schedule.misfire ?? "latest",
    paused: schedule.paused ?? false,
    createdAt: isoTime(schedule.createdAtMs),
    runs: schedule.runs,
    nextRunAt: timeOf(schedule.nextRunAtMs) ?? null,
    lastRunAt: timeOf(schedule.lastRunAtMs) ?? null,
    lastTaskId: lastTaskId ? ownId(lastTaskId) : null,
  };
  return withContent(fields, stored);
}
