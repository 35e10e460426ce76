import { LRUCache } from "lru-cache";
import { RRuleTemporal } from "rrule-temporal";
import { DAY_MS } from "../../limits.ts";
import { type Parts, WEEKDAYS } from "./parts.ts";

/*
 * rrule-temporal is asked only which days of one year fit one part of a rule. That is bounded work, whatever the rule's
 * frequency and start, and there are only 14 kinds of year. Given several parts at once, or BYWEEKNO, it can take a minute.
 * Days are counted from 1970.
 */
const years = new LRUCache<string, Uint8Array, { part: string; year: number }>({
  max: 10_000,
  memoMethod: (_key, _stale, { context }) => markDays(context.part, context.year),
});

export const firstDayOf = (year: number, month = 0): number => Date.UTC(year, month, 1) / DAY_MS;

const dateOf = (day: number): Date => new Date(day * DAY_MS);

/** The rule, with the days that it leaves to its start filled in. */
export function withDays(parts: Parts, start: Date): Parts {
  const { FREQ, BYMONTH, BYWEEKNO, BYYEARDAY, BYMONTHDAY, BYDAY } = parts;
  if (BYYEARDAY ?? BYMONTHDAY ?? BYDAY) return parts;
  if (FREQ === "WEEKLY" || BYWEEKNO) return { ...parts, BYDAY: [WEEKDAYS[start.getUTCDay()] as string] };
  if (FREQ === "MONTHLY") return { ...parts, BYMONTHDAY: [start.getUTCDate()] };
  return FREQ === "YEARLY"
    ? { ...parts, BYMONTHDAY: [start.getUTCDate()], BYMONTH: BYMONTH ?? [start.getUTCMonth() + 1] }
    : parts;
}

function daysOfYear(part: string, year: number): Uint8Array {
  const [first, end] = [firstDayOf(year), firstDayOf(year + 1)];
  return years.memo(`${dateOf(first).getUTCDay()} ${end - first} ${part}`, { context: { part, year } });
}

function markDays(part: string, year: number): Uint8Array {
  const [first, end] = [firstDayOf(year), firstDayOf(year + 1)];
  const rruleString = `DTSTART:${year}0101T000000Z\nRRULE:${part};UNTIL=${year}1231T000000Z`;
  const days = new Uint8Array(end - first);
  for (const { epochMilliseconds } of new RRuleTemporal({ rruleString }).all())
    days[epochMilliseconds / DAY_MS - first] = 1;
  return days;
}

/** A week belongs to the year of its fourth day, and is numbered from either end of that. */
function isInWeeks(day: number, weeks: number[], weekStart: string): boolean {
  const fourth = day + 3 - ((dateOf(day).getUTCDay() - WEEKDAYS.indexOf(weekStart) + 7) % 7);
  const year = dateOf(fourth).getUTCFullYear();
  return (
    weeks.includes(Math.floor((fourth - firstDayOf(year)) / 7) + 1) ||
    weeks.includes(Math.floor((fourth - firstDayOf(year + 1)) / 7))
  );
}

/** What rrule-temporal is asked. */
function questionsOf({ FREQ, BYMONTH, BYYEARDAY, BYMONTHDAY, BYDAY }: Parts): string[] {
  return [
    BYYEARDAY && `FREQ=YEARLY;BYYEARDAY=${BYYEARDAY}`,
    BYMONTHDAY && `FREQ=MONTHLY;BYMONTHDAY=${BYMONTHDAY}`,
    // A numbered weekday counts within the month where the rule speaks of months.
    BYDAY && `FREQ=${FREQ === "MONTHLY" || BYMONTH ? "MONTHLY" : "YEARLY"};BYDAY=${BYDAY}`,
  ].filter((part) => part !== undefined);
}

/** One of each of the 14 kinds. */
const SAMPLE_YEARS = [2001, 2002, 2003, 2005, 2006, 2009, 2010, 2004, 2008, 2012, 2016, 2020, 2024, 2028];

/** The slow work that a search of this rule may need, in short steps. */
export function dayPreparations(parts: Parts, start: Date): (() => unknown)[] {
  return questionsOf(withDays(parts, start)).flatMap((part) =>
    SAMPLE_YEARS.map((year) => () => daysOfYear(part, year)),
  );
}

/** Whether a day fits the rule, leaving aside its INTERVAL and BYSETPOS. */
export function dayFilter(given: Parts, start: Date): (day: number) => boolean {
  const parts = withDays(given, start);
  const { WKST, BYMONTH, BYWEEKNO } = parts;
  const asked = questionsOf(parts);
  let [first, end] = [0, 0];
  let answers: Uint8Array[] = [];
  return (day) => {
    if (day < first || day >= end) {
      const year = dateOf(day).getUTCFullYear();
      [first, end, answers] = [firstDayOf(year), firstDayOf(year + 1), asked.map((part) => daysOfYear(part, year))];
    }
    return (
      answers.every((days) => days[day - first] === 1) &&
      (!BYMONTH || BYMONTH.includes(dateOf(day).getUTCMonth() + 1)) &&
      (!BYWEEKNO || isInWeeks(day, BYWEEKNO, WKST))
    );
  };
}
