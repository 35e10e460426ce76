import { isoTime } from "../../view.ts";
import type { Calendar } from "./calendar.ts";
import { withDays } from "./days.ts";
import { type Parts, WEEKDAYS } from "./parts.ts";
import { timesOfDay } from "./rule.ts";

// rrule-temporal has words for rules too, and they are wrong for some: BYMONTHDAY=-2 is "the last day" there.
const UNITS = {
  SECONDLY: "second",
  MINUTELY: "minute",
  HOURLY: "hour",
  DAILY: "day",
  WEEKLY: "week",
  MONTHLY: "month",
  YEARLY: "year",
};
const DAY_NAMES = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTH_NAMES = "January February March April May June July August September October November December".split(" ");
const MOST_TIMES = 8;

const listed = (items: (string | number)[]): string => items.join(", ").replace(/, (?=[^,]*$)/, " and ");
const counted = (count: number, word: string): string => `${count} ${word}${count === 1 ? "" : "s"}`;
const twoDigits = (value: number): string => String(value).padStart(2, "0");

function ordinal(value: number): string {
  if (value < 0) return value === -1 ? "last" : `${ordinal(-value)} last`;
  return value + (value % 100 >= 11 && value % 100 <= 13 ? "th" : (["th", "st", "nd", "rd"][value % 10] ?? "th"));
}

function weekdayInWords(day: string): string {
  const name = DAY_NAMES[WEEKDAYS.indexOf(day.slice(-2))] as string;
  return day.length > 2 ? `the ${ordinal(Number.parseInt(day, 10))} ${name}` : name;
}

function timesInWords(parts: Parts, start: Date, isRound: boolean): (string | undefined)[] {
  const [hours, minutes, seconds] = timesOfDay(parts, start, isRound);
  // The parts that are as fine as the frequency, or coarser, only narrow it down.
  const level = ["HOURLY", "MINUTELY", "SECONDLY"].indexOf(parts.FREQ);
  if (level < 0 && hours.length * minutes.length * seconds.length <= MOST_TIMES) {
    const times = hours.flatMap((hour) => minutes.flatMap((minute) => seconds.map((second) => [hour, minute, second])));
    return [`at ${listed(times.map((time) => time.map(twoDigits).join(":").replace(/:00$/, "")))}`];
  }
  const [inHours, atMinutes] = [level < 0 ? hours : parts.BYHOUR, level < 1 ? minutes : parts.BYMINUTE];
  const atSeconds = level < 2 ? seconds : parts.BYSECOND;
  return [
    inHours && `in hour ${listed(inHours)}`,
    atMinutes && `at minute ${listed(atMinutes)}`,
    atSeconds && (level === 2 || String(atSeconds) !== "0") ? `at second ${listed(atSeconds)}` : undefined,
  ];
}

export function describeRrule(
  parts: Parts,
  { excluded, added }: Calendar,
  startWallMs: number,
  isRound: boolean,
): string {
  const start = new Date(startWallMs);
  const { FREQ, INTERVAL, COUNT, UNTIL, BYMONTH, BYWEEKNO, BYYEARDAY, BYMONTHDAY, BYDAY, BYSETPOS } = withDays(
    parts,
    start,
  );
  const nth = (values: number[] | undefined, what: string): string | undefined =>
    values && `the ${listed(values.map(ordinal))} ${what}`;
  return [
    `Every ${INTERVAL === 1 ? UNITS[FREQ] : counted(INTERVAL, UNITS[FREQ])}`,
    BYMONTH && `in ${listed(BYMONTH.map((month) => MONTH_NAMES[month - 1] as string))}`,
    BYWEEKNO && `in ${nth(BYWEEKNO, "week")}`,
    BYYEARDAY && `on ${nth(BYYEARDAY, "day of the year")}`,
    BYMONTHDAY && `on ${nth(BYMONTHDAY, "day of the month")}`,
    BYDAY && `${BYYEARDAY || BYMONTHDAY ? "only " : ""}on ${listed(BYDAY.map(weekdayInWords))}`,
    ...timesInWords(parts, start, isRound),
    BYSETPOS && `only ${nth(BYSETPOS, `of those in each ${UNITS[FREQ]}`)}`,
    COUNT && counted(COUNT, "time"),
    UNTIL && `until ${isoTime(UNTIL.ms).slice(0, 16).replace("T", " ")}${UNTIL.isUtc ? " UTC" : ""}`,
    excluded.length > 0 && "except where it meets an EXDATE",
    added.length > 0 && `with ${counted(added.length, "date")} added`,
  ]
    .filter(Boolean)
    .join(", ");
}
