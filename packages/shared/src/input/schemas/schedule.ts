import { DIALECTS, hasCalendarLines, limits, MISFIRES, OVERLAPS, SECOND_MS } from "@belfry/shared/model";
import { z } from "zod";
import { Refusal } from "../refusal.ts";
import { tidyCalendar } from "../time/calendar-text.ts";
import { field, fields, ignored } from "./check.ts";
import { groupName } from "./group.ts";
import { taskFields } from "./task.ts";
import { duration, flag, list, number, readName, readNewId, tag, time, timezone } from "./values.ts";

function ruleText(
  description: string,
  example: string,
  tidyLines?: (text: string) => string | Refusal,
): z.ZodType<string, unknown> {
  const read = (value: unknown): string | Refusal => {
    if (typeof value !== "string" || !/\S/.test(value)) return new Refusal(`must be a string, like "${example}"`);
    const most = tidyLines && hasCalendarLines(value) ? limits.calendarLength : limits.ruleLength;
    if (value.length > most) return new Refusal(`is longer than the limit of ${most} characters`);
    return tidyLines ? tidyLines(value) : value.trim().replace(/\s+/g, " ");
  };
  return field(read, { type: "string", description, examples: [example] });
}

const timingFields = {
  cron: ruleText(
    "Five fields, or six with seconds first, unless `dialect` says otherwise.",
    "0 9 * * MON-FRI",
  ).nullish(),
  dialect: z
    .preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(DIALECTS))
    .meta({
      title: "Dialect",
      type: "string",
      enum: [...DIALECTS],
      description: "The scheduler that `cron` was written for.",
    })
    .nullish(),
  every: duration("An interval of real time, from `startAt` or from now.", "15m", SECOND_MS).nullish(),
  rrule: ruleText(
    "An RFC 5545 rule, alone or with DTSTART, EXDATE and RDATE lines.",
    "FREQ=MONTHLY;BYDAY=-1FR;BYHOUR=17",
    tidyCalendar,
  ).nullish(),
  timezone: timezone.nullish(),
  startAt: time("No occurrence is earlier.").nullish(),
  endAt: time("No occurrence is later.").nullish(),
};

export type TimingInput = z.output<z.ZodObject<typeof timingFields>> & { after?: unknown };

const { runAt: _runAt, delay: _delay, after: _after, ...contentFields } = taskFields;
const READ_ONLY = ["queue", "createdAt", "runs", "nextRunAt", "lastRunAt", "lastTaskId", "description", "warnings"];
const example = {
  cron: "0 9 * * MON-FRI",
  timezone: "Europe/Berlin",
  target: { url: "http://orders.internal/expire" },
  payload: { userId: 7 },
};

export const newSchedule = fields(
  {
    ...contentFields,
    id: field(readNewId, {
      type: ["string", "integer"],
      description: "Needed in a batch. Elsewhere the path has it.",
    }).nullish(),
    ...timingFields,
    maxRuns: number(1, 1e12, "It ends after this many occurrences.").nullish(),
    overlap: z
      .enum(OVERLAPS)
      .meta({ title: "Overlap", description: "`skip` leaves out an occurrence while the last is unfinished." })
      .nullish(),
    misfire: z
      .enum(MISFIRES)
      .meta({
        title: "Misfire",
        description: "Of several overdue occurrences, run the `latest`, or `all`, or `skip` those over a minute late.",
      })
      .nullish(),
    paused: flag("Creates it paused. Ignored for a schedule that exists.").nullish(),
    ...(Object.fromEntries(READ_ONLY.map((name) => [name, ignored])) as object),
  },
  (name) =>
    name === "runAt" || name === "delay"
      ? "belongs to a task; a schedule takes cron, every or rrule, and startAt"
      : name === "after"
        ? "belongs to a task; for occurrences that wait for each other, give a group or overlap"
        : undefined,
).meta({ title: "NewSchedule", examples: [example] });

export type ScheduleInput = z.output<typeof newSchedule>;

/** Items are checked one by one afterwards, so that a bad one fails alone. */
export const scheduleBatch = fields({ schedules: list(z.unknown(), 0, limits.batchTasks) });
export const documentedScheduleBatch = fields({ schedules: list(newSchedule, 0, limits.batchTasks) }).meta({
  examples: [{ schedules: [{ id: "digest-7", ...example }] }],
});

export const scheduleDeletion = fields({
  ids: list(
    field((value) => readName(value, limits.idBytes), { type: "string" }),
    0,
    limits.batchTasks,
  ).nullish(),
  tag: tag.nullish(),
  group: groupName("Only those of this group. Without it, `ids` names schedules that have none.").nullish(),
}).meta({ examples: [{ tag: "customer:7" }] });

export const preview = fields({
  ...timingFields,
  after: time("Now by default.").nullish(),
  count: number(1, 1000, "How many; 10 by default.").nullish(),
}).meta({ examples: [{ cron: example.cron, timezone: example.timezone, count: 3 }] });
