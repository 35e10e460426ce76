import { DAY_MS, limits } from "../../limits.ts";
import { RuleError } from "../wall-rule.ts";
import { instantOf } from "../zone.ts";

/** A time as RFC 5545 writes one. */
export interface CalendarTime {
  wallMs: number;
  /** Absent for one that is in the schedule's zone. */
  zone?: string;
  isDate: boolean;
}

/** An `rrule`: its RRULE, and the lines that a calendar exports with that. */
export interface Calendar {
  rrule: string;
  start?: CalendarTime;
  excluded: CalendarTime[];
  added: CalendarTime[];
}

/** Whether it has more than its RRULE. */
export const hasCalendarLines = (text: string): boolean =>
  /(^|\s|\\n)(DTSTART|EXDATE|RDATE|EXRULE|BEGIN)[;:]/i.test(text);

export function readCalendarTime(text: string, name: string): CalendarTime {
  const [, year, month, day, time] = /^(\d{4})(\d\d)(\d\d)(?:T(\d{6})Z?)?$/.exec(text) ?? [];
  const wallMs = Date.parse(`${year}-${month}-${day}T${(time ?? "000000").replace(/(..)(..)/, "$1:$2:")}Z`);
  if (!year || new Date(wallMs).getUTCDate() !== Number(day))
    throw new RuleError(
      `has a${/^[EU]|^RD/.test(name) ? "n" : ""} ${name} that is no time; write it like 20310304T143000Z`,
    );
  return { wallMs, zone: text.endsWith("Z") ? "UTC" : undefined, isDate: !time };
}

export const instantIn = ({ wallMs, zone }: CalendarTime, scheduleZone: string): number =>
  instantOf(zone ?? scheduleZone, wallMs);

/** Reads the lines as `tidyCalendar` leaves them. */
export function readCalendar(text: string): Calendar {
  if (!hasCalendarLines(text)) return { rrule: text, excluded: [], added: [] };
  const lines = text.split("\n").map((line) => /^(\w+)(?:;TZID=([^:]+(?::\d\d)?))?:(.*)$/.exec(line)?.slice(1) ?? []);
  const named = (name: string): string[][] => lines.filter(([own]) => own === name);
  const timesOf = (name: string): CalendarTime[] =>
    named(name).flatMap(([, zone, values = ""]) =>
      values.split(",").map((value) => {
        // A period begins with its start.
        const time = readCalendarTime(value.split("/")[0] as string, name);
        return { ...time, zone: time.zone ?? zone };
      }),
    );
  const [[start, second], excluded, added] = [timesOf("DTSTART"), timesOf("EXDATE"), timesOf("RDATE")];
  const [rule, other] = named("RRULE");
  if (!rule || other) throw new RuleError("must have exactly one RRULE line");
  if (String(rule[2]).length > limits.ruleLength)
    throw new RuleError(`has an RRULE that is longer than the limit of ${limits.ruleLength} characters`);
  if (second) throw new RuleError("has DTSTART twice");
  if (excluded.length + added.length > limits.ruleDates)
    throw new RuleError(`has more than the limit of ${limits.ruleDates} dates in EXDATE and RDATE`);
  return { rrule: rule[2] as string, start, excluded, added };
}

export interface Exceptions {
  /** Rising. */
  addedMs: number[];
  /** Where `atMs` is excluded, the last instant of what is. */
  excludedUntil(atMs: number): number | undefined;
}

/** An EXDATE that is only a date takes out that whole day. Such an RDATE has the start's time of day. */
export function exceptionsOf({ excluded, added }: Calendar, zone: string, startWallMs: number): Exceptions {
  const timeOfDayMs = ((startWallMs % DAY_MS) + DAY_MS) % DAY_MS;
  const stretches = excluded.map((time): [number, number] => {
    const fromMs = instantIn(time, zone);
    return [fromMs, time.isDate ? instantIn({ ...time, wallMs: time.wallMs + DAY_MS }, zone) - 1 : fromMs];
  });
  return {
    addedMs: added
      .map((time) => instantIn({ ...time, wallMs: time.wallMs + (time.isDate ? timeOfDayMs : 0) }, zone))
      .sort((a, b) => a - b),
    excludedUntil: (atMs) => stretches.find(([fromMs, toMs]) => atMs >= fromMs && atMs <= toMs)?.[1],
  };
}
