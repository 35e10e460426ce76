import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ExactNumber } from "../json.ts";
import { Refusal } from "../refusal.ts";
import { readInstant } from "./instant.ts";
import { readZone } from "./zone.ts";

function read(value, zone?) {
  const ms = readInstant(value, zone);
  return ms instanceof Refusal ? ms.message : new Date(ms).toISOString();
}

describe("Saturday 9 July 2033, 18:05 UTC is read from", () => {
  test.each([
    ["JavaScript toString", "Sat Jul 09 2033 20:05:00 GMT+0200 (Central European Summer Time)"],
    ["JavaScript Temporal", "2033-07-09T20:05:00+02:00[Europe/Paris][u-ca=iso8601]"],
    ["JavaScript long locale form", "July 9, 2033 at 6:05 PM UTC"],
    ["Python email.utils", "Sat, 09 Jul 2033 18:05:00 -0000"],
    ["Python ctime", "Sat Jul  9 14:05:00 2033", "America/Toronto"],
    ["Python logging", "2033-07-09 18:05:00,000", "UTC"],
    ["Go String", "2033-07-09 11:05:00 -0700 PDT m=+0.000041"],
    ["Go String, a zone with no name", "2033-07-09 15:05:00 -0300 -03"],
    ["Go RubyDate", "Sat Jul 09 23:35:00 +0530 2033"],
    ["Go RFC850", "Saturday, 09-Jul-33 18:05:00 UTC"],
    ["Java ZonedDateTime in UTC", "2033-07-09T18:05Z[UTC]"],
    ["Java ZonedDateTime in London", "2033-07-09T19:05+01:00[Europe/London]"],
    ["Java ZonedDateTime in CET", "2033-07-09T20:05+02:00[CET]"],
    ["Java ZonedDateTime at a fixed offset", "2033-07-09T19:05+01:00[GMT+01:00]"],
    ["Java Date at a fixed offset", "Sat Jul 09 21:05:00 GMT+03:00 2033"],
    ["Java DateFormat", "Jul 9, 2033, 6:05:00\u202fPM", "UTC"],
    [".NET O", "2033-07-09T20:05:00.0000000+02:00"],
    [".NET F", "Saturday, July 9, 2033 6:05:00 PM", "UTC"],
    [".NET JSON", "/Date(2004545100000+0200)/"],
    ["Ruby inspect", "2033-07-09 18:05:00 UTC"],
    ["Rails inspect", "Sat, 09 Jul 2033 14:05:00.000000000 EDT -04:00"],
    ["PHP COOKIE", "Saturday, 09-Jul-2033 20:05:00 CEST", "Europe/Rome"],
    ["PHP RFC822", "Sat, 09 Jul 33 18:05:00 +0000"],
    ["PHP json_encode", { date: "2033-07-10 03:05:00.000000", timezone_type: 3, timezone: "Asia/Tokyo" }],
    ["Postgres", "2033-07-09 15:35:00-02:30"],
    ["Postgres's own style", "Sat Jul 09 18:05:00 2033 UTC"],
    ["date", "Sat Jul  9 06:05:00 PM UTC 2033"],
    ["date in en_US", "Sat 09 Jul 2033 01:05:00 PM CDT", "America/Chicago"],
    ["date in Dubai", "Sat Jul  9 22:05:00 +04 2033"],
    ["date -Ins", "2033-07-09T18:05:00,000000000+00:00"],
    ["date +%s, with its line break", "2004545100\n"],
    ["a person", " 2033/7/9 8:05pm Europe/Madrid "],
    ["basic ISO with an offset", "20330709T200500+0200"],
    ["Java's print of a double", new ExactNumber("2.0045451E9")],
    ["nanoseconds", new ExactNumber("2004545100000000000")],
  ])("%s", (_, value, zone) => expect(read(value, zone)).toBe("2033-07-09T18:05:00.000Z"));
});

test.each([
  ["2033-07-09T18:05:00.871255Z", undefined, "2033-07-09T18:05:00.872Z"],
  ["2033-12-31T23:59:59.9991Z", undefined, "2034-01-01T00:00:00.000Z"],
  [new ExactNumber("2004545100000000001"), undefined, "2033-07-09T18:05:00.001Z"],
  [2004545100.001, undefined, "2033-07-09T18:05:00.001Z"],
  ["2033-07-09T18+02:00", undefined, "2033-07-09T16:00:00.000Z"],
  ["2033-07-09 18:00 IST", "Europe/Dublin", "2033-07-09T17:00:00.000Z"],
  ["2033-07-09T24:00:00Z", undefined, "2033-07-10T00:00:00.000Z"],
  ["Jul 9 2033 12:10 AM", "UTC", "2033-07-09T00:10:00.000Z"],
  ["2033-07-09", "Asia/Kathmandu", "2033-07-08T18:15:00.000Z"],
  ["2033-10-30 02:30", "Europe/Berlin", "2033-10-30T00:30:00.000Z"],
  ["2033-10-30 02:30 CET", "Europe/Berlin", "2033-10-30T01:30:00.000Z"],
  ["2033-03-27 02:30", "Europe/Berlin", "2033-03-27T01:00:00.000Z"],
])("%j in %s is %s", (value, zone, expected) => expect(read(value, zone)).toBe(expected));

test.each([
  ["2033-07-09 18:05", /no offset/],
  ["09.07.2033 18:05Z", /day or its month/],
  ["7/19/2033", /day or its month/],
  ["2033-01-09 18:05 CST", /does not use/, "America/New_York"],
  ["2033-01-09 18:05 IST", /does not use/, "Europe/Berlin"],
  ["2033-07-09 18:05 IST", /not unique/],
  ["2033-07-09 18:05 EST", /does not use/, "America/New_York"],
  ["Mon, 09 Jul 2033 18:05:00 GMT", /weekday/],
  ["09 Jul 33 18:05 UTC", /short year/],
  ["Jul 9 18:05:00 UTC", /no year/],
  ["2033-02-29T00:00:00.000Z", /does not exist/],
  ["2033-13-01T00:00Z", /does not exist/],
  ["2033-07-09T24:01Z", /time of day/],
  ["2033-07-09 18:05 PM UTC", /time of day/],
  ["2033-07-09T18:05+19:00", /offset/],
  ["2033-07-09T18:05+01:00 +02:00", /two different/],
  ["2033-07-09T18:05+00:00[Europe/Paris]", /does not have/],
  ["2033-07-09T18:05[Mars/Base]", /unknown time zone/],
  ["2033-07-09T18:05:00 02:00", /not a time/],
  ["2033-07-09T18:05Z soon", /not a time/],
  ["20330709", /could be a date/],
  [30, /not between/],
  [-2004545100, /not a time/],
  ["", /not a time/],
  [[], /must be a time/],
])("%j is refused, with a good form", (value, why, zone) => {
  expect(read(value, zone)).toMatch(why);
  expect(read(value, zone)).toContain('like "2031-03-04T14:30:00Z"');
});

test("a zone is an IANA name in any case, and never an abbreviation", () => {
  expect(["europe/berlin", "utc", "Japan", "+05:30"].map(readZone)).toEqual([
    "Europe/Berlin",
    "UTC",
    "Japan",
    "+05:30",
  ]);
  for (const name of ["CST", "IST", "Berlin", "2033-07-09T18:05Z", 1]) expect(readZone(name)).toBeInstanceOf(Refusal);
});

test("any instant, printed in any offset and precision, reads back rounded up", () => {
  const seconds = fc.integer({ min: 946_771_200, max: 4_102_444_800 });
  fc.assert(
    fc.property(
      seconds,
      fc.integer({ min: 0, max: 999_999_999 }),
      fc.integer({ min: -48, max: 56 }),
      (second, nanos, quarters) => {
        const wall = new Date((second + quarters * 900) * 1000);
        const [hours, minutes] = new Date(Math.abs(quarters) * 900_000).toISOString().slice(11, 16).split(":");
        const [sign, fraction] = [quarters < 0 ? "-" : "+", String(nanos).padStart(9, "0")];
        for (const text of [
          `${wall.toISOString().slice(0, 19)}.${fraction}${sign}${hours}:${minutes}`,
          wall.toUTCString().replace(" GMT", `.${fraction} ${sign}${hours}${minutes}`),
          `${second}.${fraction}`,
          `${second}${fraction}`,
        ]) {
          expect(readInstant(text), text).toBe(second * 1000 + Math.ceil(nanos / 1e6));
        }
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test("any jumble of a time's parts gives a whole number or a refusal", () => {
  const parts =
    "2033 07 9 - / : . , T Z + 18:05 00 Jul Sat PM UTC CET [ ] Europe/Paris e99 @ ( ) 2033-07-09 0000 9999".split(" ");
  const jumble = fc.array(fc.constantFrom(...parts, " "), { maxLength: 12 }).map((all) => all.join(""));
  fc.assert(
    fc.property(fc.oneof(jumble, fc.jsonValue()), fc.constantFrom(undefined, "America/Santiago"), (value, zone) => {
      const ms = readInstant(value, zone);
      return ms instanceof Refusal || Number.isSafeInteger(ms);
    }),
    { seed: 1, numRuns: 20_000 },
  );
});
