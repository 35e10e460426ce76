import { DAY_MS, HOUR_MS, limits, MINUTE_MS, SECOND_MS } from "@belfry/shared/model";
import { numberText } from "../json.ts";
import { quote, Refusal } from "../refusal.ts";
import { exactAmount, MAX_TEXT_LENGTH, roundUpToMs } from "./decimal.ts";

const GOOD = 'write it like "30s", "1h 30m" or "PT15M"';
const CALENDAR =
  'counts months or years, which have no fixed length; use days, like "30d", or give a time, or for a schedule a cron or rrule';

const UNITS: [names: RegExp, ms: number, exponent?: number][] = [
  [/^(ns|nsecs?|nanos?|nanoseconds?)$/, 1, -6],
  [/^([uµμ]s|usecs?|micros?|microseconds?)$/, 1, -3],
  [/^(ms|msecs?|millis?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND_MS],
  [/^(m|mins?|minutes?)$/, MINUTE_MS],
  [/^(h|hrs?|hours?)$/, HOUR_MS],
  [/^(d|days?)$/, DAY_MS],
  [/^(w|wks?|weeks?)$/, 7 * DAY_MS],
];

const AMOUNT = String.raw`(?:(\d+(?:[.,]\d+)?)`;
const ISO = new RegExp(
  `^P${AMOUNT}Y)?${AMOUNT}M)?${AMOUNT}W)?${AMOUNT}D)?(?:T(?=\\d)${AMOUNT}H)?${AMOUNT}M)?${AMOUNT}S)?)?$`,
  "i",
);
/** As Python, Postgres and MySQL end theirs. .NET puts days before it, with a dot or a colon. */
const CLOCK = /(?:^|[ ,]+)(?:(\d+)[.:])?(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)$/;
const PART = /(\d+(?:\.\d+)?|\.\d+) ?([a-zµμ]+)(?:,? and |, | |(?=\d)|$)/giy;

/** Milliseconds, from a duration as people and standard libraries write one. */
export function readDuration(value: unknown): number | Refusal {
  const number =
    numberText(value) ?? (typeof value === "string" && /^\s*[\d.]+\s*$/.test(value) ? value.trim() : undefined);
  if (number !== undefined)
    return new Refusal(`${quote(number)} has no unit, and could be seconds or milliseconds; ${GOOD}`);
  if (typeof value !== "string") return new Refusal(`must be a duration in a string; ${GOOD}`);

  const text =
    value.length > MAX_TEXT_LENGTH
      ? ""
      : value
          .trim()
          .replace(/\s+/g, " ")
          .replace(/^(\+ ?|@ |in )/i, "");
  if (/(^|[ a-df-z])[-−] ?[\dP]| ago$/i.test(text)) return new Refusal(`${quote(value)} is negative; ${GOOD}`);
  const amount = /^P/i.test(text) ? isoAmount(text) : partsAmount(text);
  if (typeof amount === "string") return new Refusal(`${quote(value)} ${amount}`);
  const ms = roundUpToMs(amount);
  return ms > limits.aheadMs ? new Refusal(`${quote(value)} is longer than the limit of 100 years`) : ms;
}

function isoAmount(text: string): bigint | string {
  const [, years = "0", months = "0", ...parts] = ISO.exec(text) ?? [];
  if (/[1-9]/.test(years + months)) return CALENDAR;
  if (parts.every((part) => part === undefined)) return `is not a duration; ${GOOD}`;
  return sum(parts, [7 * DAY_MS, DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS]);
}

function partsAmount(text: string): bigint | string {
  if (/(^| )\d+:\d\d$/.test(text))
    return 'could be hours and minutes, or minutes and seconds; write it like "1h 30m" or "01:30:00"';
  const clock = CLOCK.exec(text);
  const words = text.slice(0, clock?.index);
  let total = sum(clock?.slice(1) ?? [], [DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS]);
  let read = 0;
  for (const [whole, amount = "", name = ""] of words.matchAll(PART)) {
    read += whole.length;
    if (name === "M") return 'has "M", which could be minutes or months; write "m" for minutes';
    if (/^(mos?|mons?|months?|y|yrs?|years?)$/i.test(name)) {
      // Postgres's JDBC driver prints every field: "0 years 0 mons 1 days …".
      if (/[1-9]/.test(amount)) return CALENDAR;
      continue;
    }
    const unit = UNITS.find(([names]) => names.test(name.toLowerCase()));
    if (!unit) return `has the unknown unit ${quote(name)}; use ms, s, m, h, d or w`;
    total += exactAmount(amount, unit[1], unit[2]);
  }
  return text === "" || read < words.length ? `is not a duration; ${GOOD}` : total;
}

function sum(amounts: (string | undefined)[], unitsMs: number[]): bigint {
  return unitsMs.reduce((total, unitMs, index) => total + exactAmount(amounts[index] ?? "0", unitMs), 0n);
}
