import { DAY_MS, limits } from "../../limits.ts";
import { nearestName } from "../../nearest.ts";
import { RuleError } from "../wall-rule.ts";
import { readCalendarTime } from "./calendar.ts";

const FREQUENCIES = ["SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"] as const;
export const WEEKDAYS = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];

/** The least and greatest value of each list. Where the least is negative, 0 is not allowed. */
const LISTS = {
  BYSECOND: [0, 59],
  BYMINUTE: [0, 59],
  BYHOUR: [0, 23],
  BYMONTHDAY: [-31, 31],
  BYYEARDAY: [-366, 366],
  BYWEEKNO: [-53, 53],
  BYMONTH: [1, 12],
  BYSETPOS: [-366, 366],
} as const;
const KEYS = ["FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYDAY", ...Object.keys(LISTS)];

export interface Parts extends Partial<Record<keyof typeof LISTS, number[]>> {
  FREQ: (typeof FREQUENCIES)[number];
  INTERVAL: number;
  COUNT?: number;
  /** A wall time, unless it `isUtc`. */
  UNTIL?: { ms: number; isUtc: boolean };
  WKST: string;
  BYDAY?: string[];
}

function whole(key: string, text: string, min: number, max: number): number {
  const value = /^[+-]?\d{1,9}$/.test(text) ? Number(text) : Number.NaN;
  if (value >= min && value <= max && (min >= 0 || value !== 0)) return value;
  const hint = key === "COUNT" ? '; "maxRuns" takes more' : min < 0 ? ", and not 0" : "";
  throw new RuleError(`has ${key}=${text.slice(0, 20)}, which must be from ${min} to ${max}${hint}`);
}

function oneOf<Choice extends string>(key: string, text: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === text);
  if (!choice) throw new RuleError(`needs ${key}= with one of ${choices.join(", ")}`);
  return choice;
}

function weekday(text: string): string {
  const day = oneOf("BYDAY", text.slice(-2), WEEKDAYS);
  return text.length > 2 ? `${whole("BYDAY", text.slice(0, -2), -53, 53)}${day}` : day;
}

/** A date alone includes the whole of that day. */
function until(text: string): Parts["UNTIL"] {
  const { wallMs, zone, isDate } = readCalendarTime(text, "UNTIL");
  return { ms: isDate ? wallMs + DAY_MS - 1 : wallMs, isUtc: zone !== undefined };
}

/** The combinations that RFC 5545 forbids. */
function refuseCombination(parts: Parts): string | undefined {
  const { FREQ, BYDAY } = parts;
  if (parts.COUNT && parts.UNTIL) return "both COUNT and UNTIL";
  if (parts.BYWEEKNO && FREQ !== "YEARLY") return `BYWEEKNO with FREQ=${FREQ}`;
  if (parts.BYMONTHDAY && FREQ === "WEEKLY") return "BYMONTHDAY with FREQ=WEEKLY";
  if (parts.BYYEARDAY && ["DAILY", "WEEKLY", "MONTHLY"].includes(FREQ)) return `BYYEARDAY with FREQ=${FREQ}`;
  if (BYDAY?.some((day) => day.length > 2)) {
    if (parts.BYWEEKNO) return "a numbered BYDAY with BYWEEKNO";
    if (FREQ !== "MONTHLY" && FREQ !== "YEARLY") return `a numbered BYDAY with FREQ=${FREQ}`;
  }
  const lists = Object.entries(parts).filter(([key, value]) => key.startsWith("BY") && value);
  return parts.BYSETPOS && lists.length === 1 ? "BYSETPOS with no other BY part" : undefined;
}

/** Strictly, because rrule-temporal passes over a misspelt key or a value out of range. */
export function readParts(text: string): Parts {
  if (/DTSTART/i.test(text))
    throw new RuleError(
      'has DTSTART as a part; give it a line of its own, like DTSTART:20310304T143000Z, or use "startAt"',
    );
  const given = new Map<string, string>();
  for (const part of text
    .toUpperCase()
    .replaceAll(" ", "")
    .replace(/^RRULE:/, "")
    .split(";")
    .filter(Boolean)) {
    const [key = "", ...value] = part.split("=");
    if (key === "RSCALE" || key === "SKIP")
      throw new RuleError(
        `has ${key}, of RFC 7529. Belfry has only the Gregorian calendar, and leaves out a date that does not exist`,
      );
    if (!KEYS.includes(key)) {
      const meant = nearestName(key.slice(0, 40), KEYS);
      const advice = meant ? `did you mean ${meant}?` : `the parts are ${KEYS.join(", ")}`;
      throw new RuleError(`has the unknown part ${JSON.stringify(key.slice(0, 40))}; ${advice}`);
    }
    if (given.has(key)) throw new RuleError(`has ${key} twice`);
    given.set(key, value.join("="));
  }
  const read = <Value>(key: string, reader: (value: string) => Value): Value | undefined =>
    given.has(key) ? reader(given.get(key) as string) : undefined;
  const parts: Parts = {
    FREQ: oneOf("FREQ", given.get("FREQ") ?? "", FREQUENCIES),
    INTERVAL: whole("INTERVAL", given.get("INTERVAL") ?? "1", 1, 1_000_000),
    COUNT: read("COUNT", (value) => whole("COUNT", value, 1, limits.rruleCount)),
    UNTIL: read("UNTIL", until),
    WKST: oneOf("WKST", given.get("WKST") ?? "MO", WEEKDAYS),
    BYDAY: read("BYDAY", (value) => [...new Set(value.split(",").map(weekday))]),
  };
  for (const [key, [min, max]] of Object.entries(LISTS)) {
    parts[key as keyof typeof LISTS] = read(key, (value) =>
      [...new Set(value.split(",").map((item) => whole(key, item, min, max)))].sort((a, b) => a - b),
    );
  }
  const forbidden = refuseCombination(parts);
  if (forbidden) throw new RuleError(`has ${forbidden}, which RFC 5545 forbids`);
  return parts;
}
