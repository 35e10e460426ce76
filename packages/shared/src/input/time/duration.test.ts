import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../refusal.ts";
import { readDuration } from "./duration.ts";

test.each([
  ["1.1s", 1100],
  ["4.35m", 261_000],
  [".5h", 1_800_000],
  ["250µs", 1],
  ["999us 1000ns", 1],
  ["2147483648ms", 2_147_483_648],
  ["3H", 10_800_000],
  [" 2 Hours, 5 mins ", 7_500_000],
  ["1 hour and 30 minutes", 5_400_000],
  ["in 10 seconds", 10_000],
  ["+2 weeks", 1_209_600_000],
  ["PT1H2M3,5S", 3_723_500],
  ["P2W", 1_209_600_000],
  ["P0Y0M1DT0H0M0S", 86_400_000],
  ["pt5m", 300_000],
  ["3 days, 0:00:00.000001", 259_200_001],
  ["2 days 03:00:00", 183_600_000],
  ["2.03:00:00", 183_600_000],
  ["2:3:00:00", 183_600_000],
  ["838:59:59", 3_020_399_000],
  ["@ 1 day 2 hours", 93_600_000],
  ["0 years 0 mons 1 days 0 hours 0 mins 1.5 secs", 86_401_500],
])("%j is %i ms", (text, ms) => expect(readDuration(text)).toBe(ms));

test.each([
  [45, /no unit/],
  ["45", /no unit/],
  ["5M", /minutes or months/],
  ["2 mons", /no fixed length/],
  ["P3M", /no fixed length/],
  ["10:00", /could be hours/],
  ["-1 day, 23:00:00", /negative/],
  ["-PT1S", /negative/],
  ["1 day -02:00:00", /negative/],
  ["5 minutes ago", /negative/],
  ["36526d", /100 years/],
  ["1,500ms", /not a duration/],
  ["1h30", /not a duration/],
  ["P1DT", /not a duration/],
  ["0:61:00", /not a duration/],
  ["2 fortnights", /unknown unit/],
  [{}, /must be a duration/],
])("%j is refused", (value, why) => expect(readDuration(value).message).toMatch(why));

test("any duration, as Go, Java and Python print it, reads back rounded up", () => {
  fc.assert(
    fc.property(
      fc.nat(9999),
      fc.nat(23),
      fc.nat(59),
      fc.nat(59),
      fc.nat(999_999_999),
      (days, hours, minutes, seconds, nanos) => {
        const two = (n) => String(n).padStart(2, "0");
        const fraction = String(nanos).padStart(9, "0");
        for (const text of [
          `${days * 24 + hours}h${minutes}m${seconds}.${fraction}s`,
          `P${days}DT${hours}H${minutes}M${seconds}.${fraction}S`,
          `${days} days, ${hours}:${two(minutes)}:${two(seconds)}.${fraction}`,
        ]) {
          expect(readDuration(text), text).toBe(
            (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 + Math.ceil(nanos / 1e6),
          );
        }
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test("any jumble of a duration's parts gives a whole number or a refusal", () => {
  const jumble = fc
    .array(fc.constantFrom(..."1 00 99999999 . , : - P T D H M S ns day and".split(" "), " "), { maxLength: 20 })
    .map((all) => all.join(""));
  fc.assert(
    fc.property(fc.oneof(jumble, fc.jsonValue()), (value) => {
      const ms = readDuration(value);
      return ms instanceof Refusal || (Number.isSafeInteger(ms) && ms >= 0);
    }),
    { seed: 1, numRuns: 20_000 },
  );
});
