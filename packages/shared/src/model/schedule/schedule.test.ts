import { expect, test } from "vitest";
import { advance } from "./schedule.ts";

const T = Date.UTC(2033, 0, 1);
const seconds = (ms) => (ms === undefined ? undefined : (ms - T) / 1000);

test.each([
  ["on time", {}, 0, false, [0], 30],
  ["latest runs only the newest", {}, 100, false, [90], 120],
  ["latest finds it after a year", {}, 31_536_010, false, [31_536_000], 31_536_030],
  ["latest stops at the end", { endAtMs: T + 60_000 }, 100, false, [60], undefined],
  ["all runs each", { misfire: "all" }, 100, false, [0, 30, 60, 90], 120],
  ["all goes a bounded way", { misfire: "all" }, 1000, false, [0, 30, 60, 90, 120], 150],
  ["all stops at maxRuns", { misfire: "all", runs: 1, maxRuns: 3 }, 100, false, [0, 30], undefined],
  ["skip runs none over a minute late", { misfire: "skip" }, 100, false, [60, 90], 120],
  ["skip may run none", { misfire: "skip", rule: "0 0 * * *" }, 61, false, [], 86_400],
  ["an overlap is left out", { overlap: "skip" }, 0, true, [], 30],
  ["so is one with its own catch-up", { overlap: "skip", misfire: "all" }, 100, false, [0], 120],
  ["or allowed", {}, 0, true, [0], 30],
])("%s", (_, more, nowS, lastIsUnfinished, runs, next) => {
  const due = {
    id: "s",
    kind: "cron",
    rule: "*/30 * * * * *",
    timezone: "UTC",
    givenAtMs: T - 1,
    runs: 0,
    nextRunAtMs: T,
    ...more,
  };
  const { schedule, runAtMs } = advance(due, T + 1000 * nowS, lastIsUnfinished, 5);
  expect([runAtMs.map(seconds), seconds(schedule.nextRunAtMs), schedule.runs]).toEqual([
    runs,
    next,
    due.runs + runs.length,
  ]);
});
