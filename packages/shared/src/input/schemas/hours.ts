import { type Hours, WEEKDAYS } from "@belfry/shared/model";
import type { z } from "zod";
import { Refusal } from "../refusal.ts";
import { readTimeOfDay, readWeekday } from "../time/time-of-day.ts";
import { readZone } from "../time/zone.ts";
import { field, fields } from "./check.ts";
import { list, withoutNulls } from "./values.ts";

function readFrom(value: unknown): string | Refusal {
  const time = readTimeOfDay(value);
  return time === "24:00" ? new Refusal('must be before 24:00; a day begins at "00:00"') : time;
}

const hoursFields = fields({
  from: field(readFrom, { type: "string", description: "Included.", examples: ["09:00"] }).nullish(),
  to: field(readTimeOfDay, {
    type: "string",
    description: "Not included. Before `from`, it is on the next day. It may be 24:00.",
    examples: ["20:00"],
  }).nullish(),
  days: list(field(readWeekday, { title: "Weekday", type: "string", enum: [...WEEKDAYS] }), 1, 14).nullish(),
  timezone: field(readZone, { type: "string", description: "An IANA zone.", examples: ["Europe/Berlin"] }).nullish(),
}).meta({
  title: "HoursInput",
  description: "When attempts may start. A task's, its group's and its queue's combine field by field, in that order.",
});

function toHours({ days, ...given }: z.output<typeof hoursFields>, context: z.RefinementCtx): Hours | undefined {
  const hours = withoutNulls({ ...given, days: days && WEEKDAYS.filter((day) => days.includes(day)) });
  const refuse = (name: string, message: string): void => context.addIssue({ code: "custom", path: [name], message });
  if (hours.to && !hours.from) refuse("from", "is required with to");
  if (hours.from && !hours.to) refuse("to", "is required with from");
  if (hours.from && !hours.timezone)
    refuse("timezone", 'is required with from; give one like "Europe/Berlin" or "UTC"');
  if (hours.from && hours.from === hours.to)
    refuse("to", 'is the same as from, which could mean always or never; for the whole day give "00:00" and "24:00"');
  return Object.keys(hours).length > 0 ? hours : undefined;
}

export const hours = hoursFields.transform(toHours);

/** A queue's have nothing to take a zone from. */
export const queueHours = hours.refine((given) => !given?.days || given.timezone, {
  path: ["timezone"],
  message: "is required with days",
});
