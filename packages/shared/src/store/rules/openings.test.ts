import { DAY_MS, MINUTE_MS, WEEKDAYS } from "@belfry/shared/model";
import { useShard } from "@belfry/tests/shard";
import { draft } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import fc from "fast-check";
import { expect, test } from "vitest";
import { supplyZone } from "../ops/hours/zones.ts";
import { createTasks } from "../ops/tasks/create.ts";

const { store, shard } = await useShard();

/** With changes at midnight, by half an hour, by two hours and for Ramadan, and with none. */
const ZONES = [
  ...["Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe"],
  ...["Antarctica/Troll", "Africa/Casablanca", "Pacific/Chatham", "Asia/Kathmandu", "Pacific/Kiritimati"],
];
const STEP_MS = 15 * MINUTE_MS;

const formats = new Map(
  ZONES.map((timeZone) => {
    const options = { timeZone, weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
    return [timeZone, new Intl.DateTimeFormat("en-US", options)];
  }),
);
const shownAt = (zone, atMs) => formats.get(zone).format(atMs).toLowerCase().split(/,?\s/);

function isOpen({ from, to, days, timezone }, atMs) {
  const [day, time] = shownAt(timezone, atMs);
  if (from < to) return days.includes(day) && from <= time && time < to;
  return time >= from ? days.includes(day) : time < to && days.includes(WEEKDAYS.at(WEEKDAYS.indexOf(day) - 1));
}

function walkToOpening(hours, fromMs) {
  let atMs = fromMs;
  while (!isOpen(hours, atMs)) atMs = (Math.floor(atMs / STEP_MS) + 1) * STEP_MS;
  return atMs;
}

const todayMs = Math.floor(Date.now() / DAY_MS) * DAY_MS;
const daysAhead = range(400).map((day) => todayMs + (day + 5) * DAY_MS);
const changesOf = (zone) => daysAhead.filter((atMs) => shownAt(zone, atMs)[1] !== shownAt(zone, atMs - DAY_MS)[1]);

const time = fc
  .oneof(fc.integer({ min: 0, max: 16 }), fc.integer({ min: 0, max: 96 }))
  .map((quarters) =>
    [Math.floor(quarters / 4), 15 * (quarters % 4)].map((part) => String(part).padStart(2, "0")).join(":"),
  );

test.each(ZONES)("openings in %s are those of a walk through its clock", async (timezone) => {
  await supplyZone(store, timezone);
  const days = fc.oneof(fc.constant([...WEEKDAYS]), fc.subarray([...WEEKDAYS], { minLength: 1 }));
  const hours = fc.record({ from: time, to: time, days }).filter(({ from, to }) => from !== to && from !== "24:00");
  const around = fc.constantFrom(...changesOf(timezone), daysAhead[0]);
  const quarters = fc.integer({ min: -200, max: 20 });
  const cases = fc.sample(fc.tuple(hours, around, quarters, fc.constantFrom(0, 0, -1, 1)), { seed: 1, numRuns: 250 });
  const tasks = cases.map(([given, dayMs, steps, ms], n) =>
    draft(`t${n}`, { when: { runAtMs: dayMs + steps * STEP_MS + ms }, spec: { hours: { ...given, timezone } } }),
  );
  for (const { task } of await createTasks(store, shard, tasks))
    expect(task.heldUntilMs ?? task.runAtMs, JSON.stringify([task.spec.hours, task.runAtMs])).toBe(
      walkToOpening(task.spec.hours, task.runAtMs),
    );
});
