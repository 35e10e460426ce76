// A million tasks in 50 zones, through a year's clock changes on a test clock. `hours [tasks]`.
import { DAY_MS, HOUR_MS } from "@belfry/shared/model";
import { sleep } from "@belfry/shared/platform";
import { startLoneRedis } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { deployOn, redisConfig, taskJson } from "./support/belfry.ts";
import { figure, percent, printTable } from "./support/figures.ts";
import { store } from "./support/loads.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const COUNT = Number(process.argv[2] ?? 1_000_000);
/** They begin in the hour that most clock changes skip or repeat. */
const HOURS = { from: "02:30", to: "06:00" };

const ALL_ZONES = Intl.supportedValuesOf("timeZone");
const shown = new Map(
  ALL_ZONES.map((timeZone) => [timeZone, new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" })]),
);
const days = range(366).map((day) => (Math.floor(Date.now() / DAY_MS) + 3 + day) * DAY_MS);
const changesOf = (zone) =>
  days.filter((atMs) => shown.get(zone).format(atMs) !== shown.get(zone).format(atMs - DAY_MS));
const changing = ALL_ZONES.map((zone) => ({ zone, changes: changesOf(zone) })).filter(
  ({ changes }) => changes.length === 2,
);
const ZONES = range(50).map((n) => changing[Math.floor((n * changing.length) / 50)]);
const zoneOf = (n: number) => ZONES[n % 50];
/** Every third hour of the two days around one of its zone's changes. */
const runAtOf = (n: number) =>
  zoneOf(n).changes[Math.floor(n / 50) % 2] + (3 * (Math.floor(n / 100) % 16) - 40) * HOUR_MS;

const counter = await startCounter();
const infra = { ...(await startLoneRedis(redisConfig("everysec"))), settings: { BELFRY_TEST_CLOCK: "true" } };
const belfry = await deployOn(infra, "standalone", counter.url, ["standalone"]);
const queue = belfry.api.queue("bench");
await queue.configure({ hours: { ...HOURS, timezone: "UTC" }, retention: "500d" }, "PATCH");

async function idleShare(): Promise<number> {
  await sleep(10_000);
  const meter = meterCpu(belfry.pids);
  await sleep(15_000);
  return Object.values(meter()).reduce((sum, micros) => sum + micros) / 15e6;
}

function add(tasks) {
  const withZone = (task) => taskJson(task, `"hours":{"timezone":"${zoneOf(Number(task.id.slice(5))).zone}"},`);
  return belfry.post("/v1/queues/bench/tasks/batch", `{"tasks":[${tasks.map(withZone)}]}`, (text) =>
    text.includes('"failed":0,'),
  );
}

const [empty, usedBefore] = [await idleShare(), await belfry.redis.usedBytes()];
const tally = counter.expect(COUNT);
const intake = await store(add, tally, runAtOf);
const [waiting, bytes] = [await idleShare(), (await belfry.redis.usedBytes()) - usedBefore];

const calls = await belfry.redis.meterCalls();
const changeDays = [...new Set(ZONES.flatMap(({ changes }) => changes))].sort();
for (const dayMs of changeDays)
  for (const hours of range(12).map((step) => 8 * step - 40))
    await belfry.post("/v1/clock/advance", `{"to":${dayMs + hours * HOUR_MS}}`, (text) =>
      /"now"|never goes back/.test(text),
    );
await tally.allArrived();
const { longestMs } = await calls();

const seen = { outside: 0, held: 0, latestMs: 0 };
for (let cursor = ""; cursor !== null; ) {
  const { body } = await queue.send("GET", `/tasks?state=succeeded&limit=1000&cursor=${cursor}`);
  for (const { hours, runAt, history } of body.items) {
    const startedAtMs = Date.parse(history[0].startedAt);
    const time = shown.get(hours.timezone).format(startedAtMs);
    seen.outside += Number(time < HOURS.from || time >= HOURS.to);
    seen.held += Number(startedAtMs - Date.parse(runAt) > HOUR_MS / 4);
    seen.latestMs = Math.max(seen.latestMs, startedAtMs - Date.parse(runAt));
  }
  cursor = body.nextCursor;
}
await belfry.stop();
counter.close();

printTable(
  ["step", "result"],
  [
    ["Storing", `${figure(intake)} a second, and ${figure(bytes / COUNT)} bytes each`],
    ["Idle share of a core, with none and with all of them", `${percent(empty)} and ${percent(waiting)}`],
    ["Held until an opening", `${figure(seen.held)}, for at most ${figure(seen.latestMs / HOUR_MS)} hours`],
    ["Started outside their hours", seen.outside],
    ["The longest Redis call", `${figure(longestMs)} ms`],
  ],
);
if (seen.outside > 0) throw new Error("Tasks started outside their hours.");
