import { nextRuns, prepareTiming, refuseNever } from "@belfry/shared/input";
import { range } from "@belfry/tests/until";
import fc from "fast-check";
import { expect, test } from "vitest";

const MINUTE_MS = 60_000;
const timing = (rule, timezone, afterMs) => prepareTiming({ kind: "cron", rule, timezone, givenAtMs: afterMs });

test.each([
  ["20/20 6 * * *", "UTC", "2033-01-01T00:00Z", "2033-01-01T06:20 2033-01-01T06:40 2033-01-02T06:20"],
  ["0 7 ? * sat-sun", "UTC", "2033-01-01T08:00Z", "2033-01-02T07:00 2033-01-08T07:00"],
  ["0 7 1,L 2 *", "UTC", "2036-01-01T00:00Z", "2036-02-01T07:00 2036-02-29T07:00"],
  ["0 7 * * TUE#1,4L", "UTC", "2033-01-01T00:00Z", "2033-01-04T07:00 2033-01-27T07:00"],
  ["0 7 10 * 1", "UTC", "2033-02-01T00:00Z", "2033-02-07T07:00 2033-02-10T07:00 2033-02-14T07:00"],
  ["0 0 * 2 1#5", "Europe/Paris", "2033-01-01T00:00Z", "2044-02-28T23:00 2072-02-28T23:00"],
  ["@MONTHLY", "+05:30", "2033-01-01T00:00Z", "2033-01-31T18:30"],
  ["20 2 * * *", "Europe/Paris", "2033-03-26T12:00Z", "2033-03-27T01:00 2033-03-28T00:20"],
  ["20 2 * * *", "Europe/Paris", "2033-10-29T12:00Z", "2033-10-30T00:20 2033-10-31T01:20"],
  ["20 * * * *", "Europe/Paris", "2033-10-29T23:30Z", "2033-10-30T00:20 2033-10-30T01:20 2033-10-30T02:20"],
  ["0 0 * * *", "America/Santiago", "2027-09-04T12:00Z", "2027-09-05T04:00 2027-09-06T03:00"],
  ["0 0/1 * * *", "America/New_York", "2027-11-07T04:30Z", "2027-11-07T05:00 2027-11-07T06:00 2027-11-07T07:00"],
  ["0 0-23 * * *", "America/New_York", "2027-11-07T04:30Z", "2027-11-07T05:00 2027-11-07T06:00 2027-11-07T07:00"],
  // Samoa left out the whole of 30 December.
  ["0 12 * * *", "Pacific/Apia", "2011-12-29T12:00Z", "2011-12-29T22:00 2011-12-30T10:00 2011-12-30T22:00"],
])("%s in %s after %s", async (rule, zone, after, expected) => {
  const times = expected.split(" ").map((time) => Date.parse(`${time}Z`));
  expect(await nextRuns(await timing(rule, zone, Date.parse(after)), 0, times.length)).toEqual(times);
});

test("every minute goes on through a repeated hour", async () => {
  const afterMs = Date.parse("2033-11-06T04:30Z");
  expect(await nextRuns(await timing("* * * * *", "America/New_York", afterMs), 0, 180)).toEqual(
    range(180).map((n) => afterMs + (n + 1) * MINUTE_MS),
  );
});

test.each([
  ["0 0 30 2 *", /never fires/],
  ["0 12 * * ? *", /the first is the second/],
  ["0 0 12 * * * 2033", /7 fields/],
  ["2033-01-01T00:00:00", /1 fields/],
  ["0 24 * * *", /hour/],
  ["0 0 15W * *", /day of the month/],
  ["0 0 * * FRI-MON", /out of range/],
  ["@every 5m", /"every"/],
  ["H 9 * * *", /spread/],
])("%s is refused", (rule, message) =>
  expect(
    timing(rule, "UTC", Date.UTC(2033, 0))
      .then(refuseNever)
      .then(({ detail }) => detail, String),
  ).resolves.toMatch(message),
);

const CHANGES = [
  ["Europe/Paris", "2033-03-27T01:00Z"],
  ["Europe/Paris", "2033-10-30T01:00Z"],
  ["America/St_Johns", "2033-03-13T05:30Z"],
  ["America/Havana", "2033-11-06T05:00Z"],
  ["Australia/Lord_Howe", "2033-04-02T15:00Z"],
  ["Australia/Lord_Howe", "2033-10-01T15:30Z"],
  ["Antarctica/Troll", "2033-10-30T01:00Z"],
  ["Asia/Kathmandu", "2032-02-29T00:00Z"],
].map(([zone, at]) => {
  const format = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "short" });
  const minutes = range(4 * 1440).map((n) => Date.parse(at) + (n - 2 * 1440) * MINUTE_MS);
  return {
    zone,
    minutes: minutes.map((atMs) => ({ atMs, wallMs: Date.parse(`${format.format(atMs).replace(" ", "T")}Z`) })),
  };
});

/** A field's text, with the values that it means. */
function field(min, max, most = max) {
  const value = fc.integer({ min, max: most });
  const from = (first, last, step) =>
    range(last - first + 1)
      .map((n) => first + n)
      .filter((n) => (n - first) % step === 0);
  return fc.oneof(
    fc.constant({ text: "*", values: from(min, max, 1) }),
    fc.integer({ min: 2, max: 5 }).map((step) => ({ text: `*/${step}`, values: from(min, max, step) })),
    fc.uniqueArray(value, { minLength: 1, maxLength: 3 }).map((values) => ({ text: values.join(), values })),
    fc
      .tuple(value, fc.integer({ min: 1, max: 3 }))
      .map(([first, step]) => ({ text: `${first}-${max}/${step}`, values: from(first, max, step) })),
  );
}

test("any rule fires when a walk over the minutes around a clock change says so", async () => {
  const cases = fc.tuple(
    fc.constantFrom(...CHANGES),
    field(0, 59),
    field(0, 23, 3),
    field(1, 31),
    field(0, 6),
    fc.nat(3 * 1440),
  );
  const agrees = fc.asyncProperty(cases, async ([{ zone, minutes }, minute, hour, day, weekday, skip]) => {
    function names(wallMs) {
      const date = new Date(wallMs);
      const days = [day.values.includes(date.getUTCDate()), weekday.values.includes(date.getUTCDay())];
      const isDay = day.text === "*" || weekday.text === "*" ? days[0] && days[1] : days[0] || days[1];
      return isDay && hour.values.includes(date.getUTCHours()) && minute.values.includes(date.getUTCMinutes());
    }
    const isFixed = minute.text[0] !== "*" && hour.text[0] !== "*" && hour.values.length < 24;
    let reachedMs = minutes[0].wallMs;
    const fired = minutes.filter(({ wallMs }) => {
      let fires = !isFixed && names(wallMs);
      for (; isFixed && reachedMs <= wallMs; reachedMs += MINUTE_MS) fires ||= names(reachedMs);
      return fires;
    });
    const afterMs = minutes[skip].atMs;
    const expected = fired
      .map(({ atMs }) => atMs)
      .filter((atMs) => atMs > afterMs)
      .slice(0, 150);
    const found = await nextRuns(
      await timing(`${minute.text} ${hour.text} ${day.text} * ${weekday.text}`, zone, afterMs),
      0,
      Math.min(150, expected.length + 1),
    );
    expect(found.filter((atMs) => atMs <= minutes.at(-1).atMs)).toEqual(expected);
  });
  await fc.assert(agrees, { seed: 20_330_327, numRuns: 300 });
});
