import { nextRuns, prepareTiming, refuseNever } from "@belfry/shared/input";
import { range } from "@belfry/tests/until";
import fc from "fast-check";
import { expect, test } from "vitest";
import { WEEKDAYS } from "./parts.ts";

const at = (time) => Date.parse(`${time}Z`);
const timing = (rule, start, timezone = "UTC") =>
  prepareTiming({ kind: "rrule", rule, timezone, startAtMs: at(start), givenAtMs: 0 });

test.each([
  ["rrule:freq=monthly;count=3;", "2033-01-31T08:00", "UTC", "2033-01-31T08:00 2033-03-31T08:00 2033-05-31T08:00 end"],
  ["FREQ=YEARLY", "2032-02-29T08:00", "UTC", "2032-02-29T08:00 2036-02-29T08:00"],
  ["FREQ=MONTHLY;BYDAY=-1FR,1MO", "2033-01-01T08:00", "UTC", "2033-01-03T08:00 2033-01-28T08:00 2033-02-07T08:00"],
  ["FREQ=YEARLY;BYWEEKNO=1;BYDAY=MO", "2034-06-01T08:00", "UTC", "2035-01-01T08:00 2035-12-31T08:00 2036-12-29T08:00"],
  [
    "FREQ=YEARLY;BYWEEKNO=53,-1;BYDAY=SA",
    "2032-06-01T08:00",
    "UTC",
    "2033-01-01T08:00 2033-12-31T08:00 2034-12-30T08:00",
  ],
  ["FREQ=YEARLY;BYWEEKNO=2;WKST=SU;BYDAY=SU", "2033-01-01T08:00", "UTC", "2033-01-09T08:00 2034-01-08T08:00"],
  ["FREQ=YEARLY;BYYEARDAY=-1,60", "2036-01-01T08:00", "UTC", "2036-02-29T08:00 2036-12-31T08:00 2037-03-01T08:00"],
  [
    "FREQ=MONTHLY;BYDAY=SA,SU;BYHOUR=6,18;BYSETPOS=2,-1",
    "2033-01-01T00:00",
    "UTC",
    "2033-01-01T18:00 2033-01-30T18:00",
  ],
  ["FREQ=HOURLY;BYMINUTE=0,20,40;BYSETPOS=-1", "2033-01-01T00:00", "UTC", "2033-01-01T00:40 2033-01-01T01:40"],
  ["FREQ=DAILY;UNTIL=20330102", "2033-01-01T22:00", "Europe/Paris", "2033-01-01T22:00 2033-01-02T22:00 end"],
  ["FREQ=DAILY;COUNT=2", "2033-03-26T01:20", "Europe/Paris", "2033-03-26T01:20 2033-03-27T01:20 end"],
  ["FREQ=DAILY", "2033-10-29T00:20", "Europe/Paris", "2033-10-29T00:20 2033-10-30T00:20 2033-10-31T01:20"],
  [
    "FREQ=HOURLY",
    "2033-10-29T23:20",
    "Europe/Paris",
    "2033-10-29T23:20 2033-10-30T00:20 2033-10-30T01:20 2033-10-30T02:20",
  ],
])("%s from %s in %s", async (rule, start, zone, expected) => {
  const times = expected.split(" ");
  expect(await nextRuns(await timing(rule, start, zone), 0, times.length)).toEqual(
    times.filter((time) => time !== "end").map(at),
  );
});

test("a start long ago keeps its phase", async () => {
  const old = await timing("FREQ=MINUTELY;INTERVAL=7", "1997-01-01T00:00:30");
  const [nextMs] = await nextRuns(old, at("2033-01-01T00:00"), 1);
  expect([(nextMs - old.startAtMs) % 420_000, nextMs - at("2033-01-01T00:00") <= 420_000]).toEqual([0, true]);
});

test("with no start, a named hour is on the hour, and COUNT counts what is to come", async () => {
  const given = await prepareTiming({
    kind: "rrule",
    rule: "FREQ=DAILY;BYHOUR=9;COUNT=2",
    timezone: "UTC",
    givenAtMs: at("2033-01-01T09:47:13.500"),
  });
  expect(await nextRuns(given, 0, 5)).toEqual(["2033-01-02T09:00", "2033-01-03T09:00"].map(at));
});

test.each([
  ["FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", /never fires/],
  ["FREQ=SECONDLY;INTERVAL=2;BYSECOND=1", /never fires/],
  ["FREQ=DAILY;INTERVAL=7;BYDAY=MO", /never fires/],
  ["FREQ=DAILY;BYHOUR=1;BYSETPOS=2", /never fires/],
  ["FREQ=YEARLY;BYWEEKNO=20;BYMONTH=1", /never fires/],
  [
    `FREQ=YEARLY;BYWEEKNO=${range(53).map((n) => n + 1)};BYYEARDAY=${range(60).map((n) => n + 1)};BYMONTH=7`,
    /never fires/,
  ],
  ["FREQ=DAILY;UNTIL=20200101", /never fires/],
  ["FREQ=DAILY;BYHOUR=25", /BYHOUR=25/],
  ["FREQ=DAILY;BYHOURS=9", /did you mean BYHOUR/],
  ["FREQ=DAILY;UNTIL=20330231", /UNTIL/],
  ["FREQ=DAILY;COUNT=2;UNTIL=20340101", /forbids/],
  ["FREQ=WEEKLY;BYDAY=1MO", /forbids/],
  ["BYDAY=MO", /FREQ/],
  ["RSCALE=HEBREW;FREQ=YEARLY", /RSCALE/],
])("%s is refused", (rule, message) =>
  expect(
    timing(rule, "2033-01-01T00:00")
      .then(refuseNever)
      .then(({ detail }) => detail, String),
  ).resolves.toMatch(message),
);

test("any rule fires when a walk over the minutes says so", async () => {
  const some = (...values) => fc.option(fc.subarray(values, { minLength: 1 }), { nil: undefined, freq: 2 });
  const rules = fc.record({
    FREQ: fc.constantFrom("MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"),
    INTERVAL: fc.constantFrom(1, 2, 7),
    WKST: fc.constantFrom("MO", "SU"),
    BYMONTH: some(1, 2, 12),
    BYMONTHDAY: some(1, 15, 29, -1),
    BYDAY: some("SU", "MO", "FR"),
    BYHOUR: some(0, 13),
    BYMINUTE: some(0, 35),
  });
  const agrees = fc.asyncProperty(rules, fc.nat(40 * 1440), fc.nat(20 * 1440), async (rule, offset, skip) => {
    fc.pre(!(rule.FREQ === "WEEKLY" && rule.BYMONTHDAY));
    const start = new Date(Date.UTC(2035, 11, 1, 0, offset));
    const rank = ["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"].indexOf(rule.FREQ);
    const periodOf = (date) =>
      Math.floor(
        [
          date / 60_000,
          date / 3_600_000,
          date / 86_400_000,
          (date / 86_400_000 + (rule.WKST === "SU" ? 4 : 3)) / 7,
          12 * date.getUTCFullYear() + date.getUTCMonth(),
          date.getUTCFullYear(),
        ][rank],
      );
    const namesDays = rule.BYMONTHDAY || rule.BYDAY;
    function fires(date) {
      const fits = (values, read, inherits) =>
        values ? values.includes(read(date)) : !inherits || read(date) === read(start);
      const isLastDay = () => new Date(date.getTime() + 86_400_000).getUTCDate() === 1;
      return (
        fits(rule.BYMINUTE, (d) => d.getUTCMinutes(), rank > 0) &&
        fits(rule.BYHOUR, (d) => d.getUTCHours(), rank > 1) &&
        fits(rule.BYDAY, (d) => WEEKDAYS[d.getUTCDay()], rank === 3) &&
        (fits(rule.BYMONTHDAY, (d) => d.getUTCDate(), rank > 3 && !namesDays) ||
          (rule.BYMONTHDAY?.includes(-1) && isLastDay())) &&
        fits(rule.BYMONTH, (d) => d.getUTCMonth() + 1, rank === 5 && !namesDays) &&
        (periodOf(date) - periodOf(start)) % rule.INTERVAL === 0
      );
    }
    const minutes = range(70 * 1440).map((n) => start.getTime() + (skip + n) * 60_000);
    const expected = [];
    for (const ms of minutes) if (expected.length < 30 && fires(new Date(ms))) expected.push(ms);
    const text = Object.entries(rule)
      .flatMap(([key, value]) => (value ? `${key}=${value}` : []))
      .join(";");
    const found = await nextRuns(
      { kind: "rrule", rule: text, timezone: "UTC", startAtMs: start.getTime(), givenAtMs: 0 },
      minutes[0] - 1,
      Math.min(30, expected.length + 1),
    );
    expect(found.filter((ms) => ms <= minutes.at(-1))).toEqual(expected);
  });
  await fc.assert(agrees, { seed: 5545, numRuns: 200 });
});
