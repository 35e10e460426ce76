import { offsetAtMs } from "@belfry/shared/model";
import { Temporal } from "temporal-polyfill";
import { findIana } from "windows-iana";
import { quote, Refusal } from "../refusal.ts";

/** An IANA zone's name, or an offset such as "+05:30". Windows' name for a zone gives IANA's. */
export function readZone(value: unknown): string | Refusal {
  const good = 'use an IANA name, like "America/New_York" or "UTC"';
  if (typeof value !== "string") return new Refusal(`must be a string; ${good}`);
  const name = (value.includes(" ") && findIana(value.trim() as never, "001")[0]) || value.trim();
  if (/^(Z|UTC|GMT)$/i.test(name)) return "UTC";
  // The system knows "CST" and "IST", by picking one of their meanings.
  if (/^[A-Z]{2,3}T$/i.test(name))
    return new Refusal(`${quote(name)} is an abbreviation, which can name several zones; ${good}`);
  try {
    if (/^([A-Za-z][\w+/-]{1,60}|[+-]\d\d:?\d\d)$/.test(name)) return new Temporal.ZonedDateTime(0n, name).timeZoneId;
  } catch {
    // Refused below.
  }
  return new Refusal(`${quote(name)} is not a time zone; ${good}`);
}

/** Also where one is an older name of the other. */
export const isSameZone = (one: string, other: string): boolean => inZone(one, 0).equals(inZone(other, 0));

const inZone = (zone: string, atMs: number): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(atMs).toZonedDateTimeISO(zone);

/**
 * When the zone's clocks show `wallMs`, a wall time counted as if it were UTC. A time that they show twice is the
 * first, and one that they skip is the end of the skipped stretch.
 */
export function wallTimeToInstant(zone: string, wallMs: number): number {
  if (zone === "UTC") return wallMs;
  const earlier = inZone("UTC", wallMs).toPlainDateTime().toZonedDateTime(zone, { disambiguation: "earlier" });
  const exists = earlier.epochMilliseconds + earlier.offsetNanoseconds / 1e6 === wallMs;
  return (exists ? earlier : (earlier.getTimeZoneTransition("next") ?? earlier)).epochMilliseconds;
}

/** The offset in hours that each abbreviation usually has. */
const ABBREVIATIONS = new Map(
  `ACDT 10.5, ACST 9.5, ADT -3, AEDT 11, AEST 10, AKDT -8, AKST -9, AST -4, AWST 8, BST 1, CAT 2, CDT -5, CEST 2, CET 1,
   CST -6, EAT 3, EDT -4, EEST 3, EET 2, EST -5, HDT -9, HKT 8, HST -10, IDT 3, IST 5.5, JST 9, KST 9, MDT -6, MSK 3,
   MST -7, NDT -2.5, NST -3.5, NZDT 13, NZST 12, PDT -7, PKT 5, PST -8, SAST 2, SST -11, WAT 1, WEST 1, WET 0, WIB 7,
   WIT 9, WITA 8`
    .split(/,\s+/)
    .map((entry) => entry.split(" ") as [string, string]),
);

/** The zones that mean something else by one. */
const LOCAL_MEANINGS: [zones: RegExp, hours: Record<string, number>][] = [
  [/Havana|Cuba/, { CST: -5, CDT: -4 }],
  [/Shanghai|Chongqing|Macau|Taipei|PRC|ROC/, { CST: 8 }],
  [/Dublin|Eire/, { IST: 1 }],
  [/Jerusalem|Tel_Aviv|Israel/, { IST: 2 }],
  [/Manila/, { PST: 8 }],
];

/** The offset that an abbreviation means in that zone, if the zone has it at that wall time. */
export function abbreviatedOffsetMs(abbreviation: string, zone: string, wallMs: number): number | undefined {
  const local = LOCAL_MEANINGS.find(([zones]) => zones.test(zone))?.[1][abbreviation];
  const offsetMs = Number(local ?? ABBREVIATIONS.get(abbreviation)) * 3_600_000;
  return !Number.isNaN(offsetMs) && offsetAtMs(zone, wallMs - offsetMs) === offsetMs ? offsetMs : undefined;
}
