import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { LOOK_EVERY_MS, Silence } from "./silence.ts";

const AWAY = null;

/** When it is first long enough, where a look at each time finds `reportsAt`. */
function goneAtMs(reportsAt) {
  const silence = new Silence();
  return range(400)
    .map((look) => look * LOOK_EVERY_MS)
    .find((atMs) => {
      if (reportsAt(atMs) === AWAY) silence.noteOutage();
      else silence.noteLook(reportsAt(atMs));
      return silence.isLongEnough;
    });
}

const second = (atMs) => Math.floor(atMs / 1000);

test.each([
  ["nobody is listed", () => [], 2000],
  ["one keeps reporting, beside a dead one", (atMs) => ["dead", `at ${second(atMs)}`], undefined],
  ["one that was killed is still listed", () => ["dead"], 10_000],
  ["one is killed after 5 s", (atMs) => [`at ${Math.min(second(atMs), 5)}`], 15_000],
  ["one stops after 5 s, and might be restarting", (atMs) => (atMs < 6000 ? [`at ${second(atMs)}`] : []), 15_000],
  ["a live one's report has just been dropped", (atMs) => (atMs < 1500 ? [] : [`at ${second(atMs)}`]), undefined],
  ["Redis is away from 9 s to 30 s", (atMs) => (atMs >= 9000 && atMs < 30_000 ? AWAY : ["old"]), 40_000],
])("where %s, the wait ends as it should", (_, reportsAt, expectedMs) => {
  expect(goneAtMs(reportsAt)).toBe(expectedMs);
});
