import { explain } from "@belfry/shared/model";
import { describe, expect, test } from "vitest";
import { checked, nextRuns, preview, refuseNever, toTiming } from "../index.ts";

const NOW_MS = Date.UTC(2027, 0, 1);
const timingOf = async (input) => toTiming(checked(preview, input), NOW_MS);

/** `expected` has times in UTC, and "end" where no more come. */
async function expectRuns(input, expected) {
  const [times, timing] = [expected.split(" "), await timingOf(input)];
  const runs = await nextRuns(timing, timing.givenAtMs, times.length);
  expect(runs.map((ms) => new Date(ms).toISOString().slice(0, 16))).toEqual(times.filter((time) => time !== "end"));
}

async function refusalOf(input) {
  const { errors } = (await timingOf(input).then(refuseNever, (problem) => problem)) ?? {};
  return errors?.map(({ path, message }) => `${path}: ${message}`).join();
}

describe("cron", () => {
  test.each([
    ["vixie", "0 9 */2 * MON", "2027-01-11T09:00 2027-01-25T09:00 2027-02-01T09:00"],
    ["vixie", "0 9 1-31/2 * MON", "2027-01-01T09:00 2027-01-03T09:00 2027-01-04T09:00"],
    ["quartz", "0 0 9 ? * 2", "2027-01-04T09:00"],
    ["spring", "0 0 9 ? * 2", "2027-01-05T09:00"],
    ["spring", "0 0 9 13 * FRI", "2027-08-13T09:00"],
    ["quartz", "0 0 23-1 2 1 ? 2029", "2029-01-02T00:00 2029-01-02T01:00 2029-01-02T23:00 end"],
    ["quartz", "0 /20 6 1W 5 ?", "2027-05-03T06:00 2027-05-03T06:20"],
    ["quartz", "0 0 6 LW * ?", "2027-01-29T06:00 2027-02-26T06:00 2027-03-31T06:00"],
    ["quartz", "0 0 6 L-2 * ?", "2027-01-29T06:00 2027-02-26T06:00 2027-03-29T06:00"],
    [undefined, "cron(0 6 ? * 1#2 *)", "2027-01-10T06:00 2027-02-14T06:00"],
    [undefined, "rate(5 minutes)", "2027-01-01T00:05 2027-01-01T00:10"],
    [undefined, "CRON_TZ=Asia/Tokyo 0 9 * * *", "2027-01-02T00:00"],
  ])("in %s, %s", (dialect, cron, expected) => expectRuns({ dialect, cron }, expected));

  test.each(["quartz", "spring"])("a time that the clocks skip fires once in %s too", (dialect) =>
    expectRuns(
      { dialect, cron: "0 30 2 * * ?", timezone: "W. Europe Standard Time", after: "2027-03-27T12:00Z" },
      "2027-03-28T01:00 2027-03-29T00:30",
    ),
  );

  test.each([
    [{ cron: "0 0 9 * * 2", dialect: "quartz" }, /^cron: needs \? for either/],
    [{ cron: "0 0 9 ? * 0", dialect: "quartz" }, /^cron: has "0" for the day of the week; use 1 to 7/],
    [{ cron: "0 0 22-2 * * *", dialect: "spring" }, /^cron: has "22-2" for the hour/],
    [{ cron: "0 9 L * *", dialect: "vixie" }, /^cron: has "L" for the day of the month/],
    [{ cron: "0 9 ? * 2", dialect: "aws" }, /^cron: has 5 fields/],
    [{ cron: "0 0 9 15W * ?" }, /valid with the dialect quartz or spring/],
    [{ cron: "0 0 9 31W 2 ?", dialect: "quartz" }, /never fires/],
    [{ cron: "0 5 * * * /usr/bin/backup.sh" }, /a command/],
    [{ cron: "rate(99999 days)" }, /100 years/],
    [{ cron: "rate(5 minutes)", dialect: "spring" }, /^dialect: /],
    [{ every: "1h", dialect: "aws" }, /^dialect: is for cron/],
    [{ cron: "CRON_TZ=Asia/Tokyo 0 9 * * *", timezone: "Europe/Paris" }, /^timezone: .*Asia\/Tokyo/],
  ])("%j is refused", async (input, message) => expect(await refusalOf(input)).toMatch(message));
});

describe("an rrule", () => {
  const START = "DTSTART;TZID=Europe/Paris:20270104T090000";
  const LINES = [START, "RRULE:FREQ=WEEKLY;BYDAY=MO", "EXDATE;TZID=Europe/Paris:20270111T090000"];
  const FILE = [
    "BEGIN:VCALENDAR",
    "BEGIN:VTIMEZONE",
    "RRULE:FREQ=YEARLY",
    "END:VTIMEZONE",
    "BEGIN:VEVENT",
    "SUMMARY:x",
  ];

  test.each([
    LINES.join("\n"),
    LINES.join(" "),
    LINES.join("\\n"),
    LINES.join("\r\n").replace("BYDAY", "BY\r\n DAY").toLowerCase(),
    LINES.join("\n").replaceAll("Europe/Paris", '"Romance Standard Time"'),
    LINES.join("\n").replaceAll("Europe", "/mozilla.org/20050126_1/Europe"),
    [...LINES.slice(0, 2), "EXDATE;VALUE=DATE:20270111"].join("\n"),
    [...FILE, ...LINES, "END:VEVENT", "END:VCALENDAR"].join("\r\n"),
  ])("as a calendar exports it: %j", (rrule) => expectRuns({ rrule }, "2027-01-04T08:00 2027-01-18T08:00"));

  test("counts the dates that are taken out, and not those that are added", () =>
    expectRuns(
      { rrule: `${START}\nRRULE:FREQ=DAILY;COUNT=3\nEXDATE:20270105T080000Z\nRDATE:20270301T120000Z,20270104T080000Z` },
      "2027-01-04T08:00 2027-01-06T08:00 2027-03-01T12:00 end",
    ));

  test.each([
    ["FREQ=DAILY", "2027-03-14T02:30", "America/New_York", "2027-03-14T07:30 2027-03-15T06:30"],
    ["FREQ=WEEKLY;BYDAY=SU", "2027-03-21T02:30", "Europe/Berlin", "2027-03-21T01:30 2027-03-28T01:30 2027-04-04T00:30"],
  ])("%s from %s in %s reads a skipped time with the offset before the gap", (rrule, startAt, timezone, expected) =>
    expectRuns({ rrule, startAt, timezone }, expected),
  );

  test.each([
    [{ rrule: LINES.join("\n"), startAt: "2027-02-01T00:00Z" }, /^startAt: differs/],
    [{ rrule: LINES.join("\n"), timezone: "Asia/Tokyo" }, /^timezone: /],
    [{ rrule: [...FILE, ...LINES, "STATUS:CANCELLED", "END:VEVENT"].join("\n") }, /cancelled/],
    [{ rrule: [...FILE, ...LINES, "END:VEVENT", LINES[2]].join("\n") }, /outside its event/],
    [{ rrule: LINES.slice(1).join("\n") }, /^startAt: is required/],
    [{ rrule: `DTSTART${';A=""'.repeat(60)}` }, /^rrule: has the line/],
    [{ rrule: `${START}\nRRULE:FREQ=DAILY;BYHOUR=${"1,".repeat(500)}1` }, /limit of 1000/],
    [{ rrule: `${LINES.join("\n")}\nEXRULE:FREQ=DAILY` }, /^rrule: has an EXRULE/],
    [{ rrule: `${LINES.join("\n")}\nRRULE:FREQ=DAILY` }, /exactly one RRULE/],
    [{ rrule: `${LINES.join("\n")}\nEXDATE:20270231` }, /EXDATE that is no time/],
  ])("%j is refused", async (input, message) => expect(await refusalOf(input)).toMatch(message));
});

test.each([
  [{ cron: "0 0 9 ? * 2" }, /Tuesday/, [/^Quartz .*Monday.*dialect to quartz/]],
  [{ cron: "0 9 */2 * MON" }, /Monday/, [/^A crontab /]],
  [{ cron: "0 0 9 ? * 2", dialect: "quartz" }, /^At 09:00, only on Monday$/, []],
  [{ cron: "0 9 * * MON-FRI" }, /Monday through Friday/, []],
  [{ cron: "*/45 * * * *" }, /^At 0 and 45 minutes past the hour$/, []],
  [{ cron: "*/5 14,18 * * *" }, /14:59.*18:59/, []],
  [{ cron: "0 9 1-7 * MON" }, /and also on Monday/, []],
  [{ cron: "0 9 */1 * 1" }, /^At 09:00$/, [/^A crontab .*only on Monday/]],
  [{ every: "90m" }, /^Every 90 minutes$/, []],
  [{ rrule: "FREQ=MONTHLY;BYMONTHDAY=-2;BYHOUR=9" }, /^Every month, on the 2nd last day of the month, at 09:00$/, []],
])("%j is put into words", async (input, description, warnings) =>
  expect(explain(await timingOf(input))).toEqual({
    description: expect.stringMatching(description),
    warnings: warnings.map((warning) => expect.stringMatching(warning)),
  }),
);
