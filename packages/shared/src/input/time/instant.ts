import { limits, offsetAtMs } from "@belfry/shared/model";
import { numberText } from "../json.ts";
import { quote, Refusal } from "../refusal.ts";
import { exactAmount, MAX_TEXT_LENGTH, roundUpToMs } from "./decimal.ts";
import { readWrittenTime, type WrittenTime } from "./written-time.ts";
import { abbreviatedOffsetMs, readZone, wallTimeToInstant } from "./zone.ts";

const GOOD = 'write it like "2031-03-04T14:30:00Z"';
const EPOCH = /^@?(\d+(?:\.\d+)?)(?:e\+?(\d\d?))?$/i;
const JAVASCRIPT_ISO = /^2\d{3}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d\.\d{3}Z$/;

/** Milliseconds since 1970, from a time as people and standard libraries write one. `zone` places one with no offset. */
export function readInstant(value: unknown, zone?: string): number | Refusal {
  const source = numberText(value) ?? phpDateTime(value) ?? value;
  if (typeof source !== "string") return new Refusal(`must be a time, as a string or a number; ${GOOD}`);
  // The commonest form, quickly. A day that does not exist would read as one of the next month.
  const parsedMs = JAVASCRIPT_ISO.test(source) ? Date.parse(source) : Number.NaN;
  if (parsedMs && new Date(parsedMs).getUTCDate() === Number(source.slice(8, 10))) return parsedMs;

  const text = tidied(source);
  const epoch = EPOCH.exec(/^\/Date\((\d+)(?:[+-]\d{4})?\)\/$/.exec(text)?.[1] ?? text);
  const written = epoch ? undefined : readWrittenTime(text);
  const ms = epoch ? fromEpoch(epoch) : typeof written === "object" ? place(written, zone) : written;
  return typeof ms === "number" ? ms : new Refusal(`${quote(source)} ${ms}; ${GOOD}`);
}

const tidied = (source: string): string =>
  source.length > MAX_TEXT_LENGTH ? "" : source.trim().replace(/\s+/g, " ").replaceAll("−", "-");

/** The day, as 2031-03-04, of a value that names one and no time of day. */
export function dayAlone(value: unknown): string | undefined {
  const written = typeof value === "string" && readWrittenTime(tidied(value));
  return typeof written === "object" && written.isDate
    ? new Date(written.wallMs).toISOString().slice(0, 10)
    : undefined;
}

export function refuseOutOfRange(ms: number, nowMs: number): Refusal | undefined {
  if (ms < limits.earliestMs) return new Refusal("is before the year 2000, the earliest time that Belfry takes");
  return ms > nowMs + limits.aheadMs ? new Refusal("is more than 100 years ahead, the limit") : undefined;
}

/** PHP's `json_encode` of a DateTime. */
function phpDateTime(value: unknown): string | undefined {
  const { date, timezone, timezone_type: type } = (value ?? {}) as Record<string, unknown>;
  if (typeof date !== "string" || typeof timezone !== "string") return undefined;
  return type === 3 ? `${date}[${timezone}]` : `${date} ${timezone}`;
}

/** The times that Belfry takes span less than a factor of 1,000, so the size of the number gives away its unit. */
function fromEpoch([, decimal = "", exponent = "0"]: RegExpExecArray): number | string {
  const inRange = [3, 0, -3, -6]
    .map((unit) => roundUpToMs(exactAmount(decimal, 1, unit + Number(exponent))))
    .find((ms) => ms >= limits.earliestMs && ms < 10 * limits.earliestMs);
  if (inRange !== undefined) return inRange;
  if (/^20\d{6}(\d{4}|\d{6})?$/.test(decimal)) return "could be a date or a count since 1970";
  // The days from 1900 to the years 2000 to 2200.
  if (Number(decimal) >= 36_526 && Number(decimal) < 110_000 && exponent === "0")
    return "looks like a spreadsheet's count of days; format its column as a date, and export it again";
  return "is not between the year 2000 and 100 years ahead, as seconds, milliseconds, microseconds or nanoseconds since 1970";
}

function place(
  { wallMs, offsetMs, isUtc, zone: writtenZone, abbreviation }: WrittenTime,
  fallbackZone?: string,
): number | string {
  // Java writes a fixed zone as [UTC+01:00] or [GMT+01:00].
  const ownZone = writtenZone === undefined ? undefined : readZone(writtenZone.replace(/^(UTC|GMT)(?=[+-]\d\d:)/, ""));
  // Java also writes [CET] and its like, beside an offset that says all there is to say.
  if (ownZone instanceof Refusal) {
    return offsetMs !== undefined && /^[A-Z]{3}$/.test(writtenZone ?? "")
      ? wallMs - offsetMs
      : "names an unknown time zone";
  }
  if (offsetMs !== undefined) {
    // After Z, a zone only says where the time is to be shown.
    const contradicts = ownZone && !isUtc && offsetAtMs(ownZone, wallMs - offsetMs) !== offsetMs;
    return contradicts ? "has an offset that its zone does not have at that time" : wallMs - offsetMs;
  }
  const zone = ownZone ?? fallbackZone;
  if (abbreviation) {
    if (!zone)
      return `names its zone only as ${abbreviation}, and such names are not unique; add timezone or an offset`;
    const meantMs = abbreviatedOffsetMs(abbreviation, zone, wallMs);
    return meantMs === undefined ? `says ${abbreviation}, which ${zone} does not use at that time` : wallMs - meantMs;
  }
  return zone ? wallTimeToInstant(zone, wallMs) : 'has no offset; add one, or a timezone such as "Europe/Berlin"';
}
