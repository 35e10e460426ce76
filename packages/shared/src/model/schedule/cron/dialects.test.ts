import { readFileSync } from "node:fs";
import { nextRuns, prepareTiming } from "@belfry/shared/input";
import { expect, test } from "vitest";

// Random rules, with the times in UTC that Quartz 2.3.2 and Spring 6.1.14 computed for them.
const [, ...rows] = readFileSync(new URL("./agreed.tsv", import.meta.url), "utf8")
  .trim()
  .split("\n");

test.each(rows.map((row) => row.split("\t")))("in %s, %s after %s", async (dialect, rule, ...times) => {
  const [givenAtMs, ...expected] = times.map((time) => Date.parse(`${time}Z`));
  const runs = await nextRuns(await prepareTiming({ kind: "cron", dialect, rule, timezone: "UTC", givenAtMs }), 0, 8);
  expect([runs[0], runs.at(-1)]).toEqual(expected);
});
