import { exactAmount, roundUpToMs } from "./decimal.ts";

/** What a text says, before any zone is applied. */
export interface WrittenTime {
  /** The date and time of day, counted as if they were UTC. */
  wallMs: number;
  /** It has no time of day. */
  isDate: boolean;
  offsetMs?: number;
  /** It says Z, UTC or GMT. */
  isUtc: boolean;
  zone?: string;
  abbreviation?: string;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const NOT_A_TIME = "is not a time";

const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)(?:[T_](?=\d)|(?=[ ,]|$))/i;
const BASIC = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)?/i;
const TIME = /(?<![\d:+-])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([ap])\.?m\b\.?)?/i;
const OFFSET = /(?:GMT|UTC)? ?([+-])(\d\d?)(?::?(\d\d))?(?::?(\d\d))?(?![\d:])/gi;

const indexByName = (names: string[], word: string): number =>
  word.length < 3 ? -1 : names.findIndex((name) => name.startsWith(word.toLowerCase()));

/**
 * Reads a date that begins with its year or names its month. It takes out the parts that it knows, one by one, and
 * refuses a text with anything left over. A string is the reason for a refusal.
 */
export function readWrittenTime(text: string): WrittenTime | string {
  if (/^\d\d?([-/.])\d\d?\1\d{2,4}\b/.test(text)) return "could have its day or its month first";
  // Go appends a monotonic reading, and JavaScript the zone's long name.
  let rest = text
    .replace(/ m=[+-][\d.]+$/, "")
    .replace(/(?<=[+-]\d{4}) \([^()]*\)$/, "")
    .replace(BASIC, (...part) => {
      return `${part[1]}-${part[2]}-${part[3]}T${part[4]}:${part[5]}:${part[6] ?? "00"}`;
    });
  // `date -Ih` stops at the hour.
  rest = rest.replace(/(?<=^\d{4}-\d\d-\d\dT\d\d)(?=[Z+-]|$)/, ":00");
  const take = (pattern: RegExp): (string | undefined)[] => {
    const match = pattern.exec(rest);
    if (match) rest = `${rest.slice(0, match.index)} | ${rest.slice(match.index + match[0].length)}`;
    return match ?? [];
  };

  const [, bracketed, trailing] = take(/\[!?([^\]=]+)\](?:\[u-ca=iso8601\])?$| ([a-z]+\/[\w/+-]+)$/i);
  const [, isoYear, , isoMonth, isoDay] = take(YEAR_FIRST);
  const timeAt = rest.search(TIME);
  const [time, hour = "0", minute = "0", second = "0", fraction = "0", half] = take(TIME);

  // An offset comes after the time. Before it, "-2031" is part of a date.
  const offsetsMs = new Set<number>();
  if (time) {
    rest =
      rest.slice(0, timeAt) +
      rest.slice(timeAt).replace(OFFSET, (_, sign, hours, minutes = "0", seconds = "0") => {
        const valid = Number(hours) <= 18 && Number(minutes) < 60 && Number(seconds) < 60;
        offsetsMs.add(
          valid ? Number(`${sign}1`) * ((hours * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000 : Number.NaN,
        );
        return " ";
      });
  }
  if (offsetsMs.has(Number.NaN)) return "has an offset that is out of range";

  const words = readWords(rest);
  if (!words || (isoYear && (words.month !== undefined || words.numbers.length > 0))) return NOT_A_TIME;
  const isUtc = /^(Z|UT|UTC|GMT)$/i.test(words.abbreviation ?? "");
  if (isUtc) offsetsMs.add(0);
  if (offsetsMs.size > 1) return "has two different offsets";

  const date = isoYear ? { year: Number(isoYear), month: Number(isoMonth), day: Number(isoDay) } : namedDate(words);
  if (typeof date === "string") return date;
  const midnight = new Date(0);
  midnight.setUTCFullYear(date.year, date.month - 1, date.day);
  if (midnight.getUTCMonth() !== date.month - 1 || midnight.getUTCDate() !== date.day)
    return "names a day that does not exist";
  if (words.weekday !== undefined && words.weekday !== midnight.getUTCDay())
    return "has a weekday that does not fit its date";

  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
  // 24:00:00 is the day's end, and :60 a leap second. Both roll over, which is never early.
  const sinceMidnightMs =
    (hours * 60 + Number(minute)) * 60_000 + roundUpToMs(exactAmount(`${second}.${fraction}`, 1000));
  const inRange = (hours < 24 || sinceMidnightMs === 86_400_000) && Number(minute) < 60 && Number(second) <= 60;
  if (!inRange || (half && (Number(hour) < 1 || Number(hour) > 12))) return "has a time of day that is out of range";
  const [offsetMs] = offsetsMs;
  return {
    wallMs: midnight.getTime() + sinceMidnightMs,
    isDate: !time,
    offsetMs,
    isUtc,
    zone: bracketed ?? trailing,
    abbreviation: words.abbreviation,
  };
}

interface Words {
  numbers: string[];
  month?: number;
  weekday?: number;
  abbreviation?: string;
}

function readWords(text: string): Words | undefined {
  const words: Words = { numbers: [] };
  for (const word of text.split(/[ ,|]+|(?<=\w)[-/](?=\w)/).filter((part) => part !== "" && part !== "at")) {
    const name = word.replace(/\.$/, "");
    const [month, weekday] = [indexByName(MONTHS, name), indexByName(WEEKDAYS, name)];
    if (/^\d{1,4}(st|nd|rd|th)?$/.test(name)) words.numbers.push(name.replace(/\D+$/, ""));
    else if (month >= 0 && words.month === undefined) words.month = month + 1;
    else if (weekday >= 0 && words.weekday === undefined) words.weekday = weekday;
    else if (/^([A-Z]{3,5}|UT|[Zz]|utc|gmt)$/.test(word) && words.abbreviation === undefined) words.abbreviation = word;
    else return undefined;
  }
  return words;
}

function namedDate({ numbers, month, weekday }: Words): { year: number; month: number; day: number } | string {
  if (month === undefined || numbers.length === 0 || numbers.length > 2) return NOT_A_TIME;
  const [first = "", second] = numbers;
  if (second === undefined) return first.length === 4 ? "has no day" : "has no year";
  if (first.length === 4) return { year: Number(first), month, day: Number(second) };
  if (second.length === 4) return { year: Number(second), month, day: Number(first) };
  // RFC 822 and RFC 850 have two digits for the year. Their weekday confirms the reading.
  if (weekday === undefined || second.length !== 2) return "has a short year, which could be its day";
  return { year: 2000 + Number(second), month, day: Number(first) };
}
