// Thirty million waiting tasks on Kvrocks as Belfry starts it, against ten million on Redis with `appendfsync everysec`.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { startKvrocks } from "@belfry/cli/servers/kvrocks";
import { sleep } from "@belfry/shared/platform";
import { tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { startBelfry } from "../support/belfry.ts";
import { everyView, furnish, timeViews } from "../support/dashboard.ts";
import { figure, median, percent } from "../support/figures.ts";
import { FILLED_ID, fill } from "../support/fill.ts";
import { inAYear, latenessOf, steady, store, warmUp } from "../support/loads.ts";
import { startNeighbour } from "../support/neighbour.ts";
import { startCounter } from "../support/receiver.ts";
import { describeIdle, describeLateness, stepReport } from "../support/report.ts";
import { peakResidentMiB } from "../support/usage.ts";

const TOTAL = Number(process.argv[2] ?? 30) * 1_000_000;
const IN_REDIS = Math.min(TOTAL, 10_000_000);
const BURST = IN_REDIS / 10;
const counter = await startCounter();

/** The run with the middle p99, of three. */
async function lateness({ add }) {
  const runs = [];
  for (const _ of range(3)) runs.push(await steady(add, counter, { seconds: 15, leadMs: 4000 }));
  return { ...runs.find(({ p99 }) => p99 === median(runs.map((run) => run.p99))), p99s: runs.map(({ p99 }) => p99) };
}

/** The queue is filled while it is paused, with tasks that are all due at one instant. */
async function burst(belfry) {
  const [tally, dueAtMs] = [counter.expect(BURST), Date.now()];
  await belfry.pause();
  await store(belfry.add, tally, () => dueAtMs);
  const fromMs = Date.now();
  await belfry.resume();
  await tally.allArrived();
  return (1000 * BURST) / (tally.lastAtMs - fromMs);
}

const describeRuns = (run) => `${describeLateness(run)} (p99 of each run: ${run.p99s.map(figure).join(", ")})`;

const inMemory = await startBelfry("cluster", "everysec", counter.url);
await warmUp(inMemory.add, counter);
await fill(inMemory, "bench", IN_REDIS);
const redis = { lateness: await lateness(inMemory), perSecond: await burst(inMemory) };
await inMemory.stop();

const belfry = await startBelfry("cluster", "disk", counter.url);
const { step, note, print } = stepReport(belfry);
note(
  `Redis with ${figure(IN_REDIS)}`,
  `${describeRuns(redis.lateness)}; a burst at ${figure(redis.perSecond)} a second`,
);
const besideNeighbour = await startNeighbour(belfry, counter);
const dir = join(belfry.infra.dir, "kvrocks");
const bytesOnDisk = () => Number.parseInt(execFileSync("du", ["-sb", dir], { encoding: "utf8" }), 10);
await warmUp(belfry.add, counter);
await belfry.queue("doomed");

await step(`Storing ${figure(TOTAL)}`, async () => {
  await fill(belfry, "doomed", BURST);
  const perSecond = await fill(belfry, "bench", TOTAL - BURST);
  await until(async () => (await belfry.redis.info("rocksdb")).num_running_compactions === "0", 600_000);
  note("On disk", `${figure(bytesOnDisk() / 2 ** 30)} GiB, ${figure(bytesOnDisk() / TOTAL)} bytes a task`);
  return `${figure(perSecond)} a second`;
});

await step("Storing more, through the api", async () => {
  return `${figure(await store(belfry.add, { from: 10 ** 11, count: BURST / 5 }, inAYear))} a second`;
});

await step("Lateness at 1,000 a second", async () => {
  const run = await lateness(belfry);
  return `${describeRuns(run)}; ${figure(run.p99 / redis.lateness.p99)} times Redis's p99`;
});
await step("Idle, share of a core", () => describeIdle(belfry));

await step(`${figure(BURST)} due at one instant`, async () => {
  const perSecond = await burst(belfry);
  return `${figure(perSecond)} a second, ${percent(perSecond / redis.perSecond)} of Redis's`;
});

await step(`Deleting a queue of ${figure(BURST)}`, async () => {
  let tookMs;
  const beside = await besideNeighbour(1000, 10, Date.now() + 3000, async () => {
    const sentAtMs = performance.now();
    await belfry.api.queue("doomed").send("DELETE", "?force=true");
    tookMs = performance.now() - sentAtMs;
    await sleep(8000);
  });
  return `answered in ${figure(tookMs)} ms; another queue's lateness meanwhile: ${beside}`;
});

await furnish(belfry, BURST / 10);
await step("The dashboard's views, in ms", () => timeViews(belfry.api.url, everyView(FILLED_ID)));
note("Kvrocks's peak resident memory", `${figure(peakResidentMiB(belfry.pids.Kvrocks[0]))} MiB`);

// Each time after another amount of writing, since a restart takes as long as its log is.
const port = Number(new URL(belfry.env.BELFRY_REDIS_URL).port);
const restarts = [];
for (const round of range(4)) {
  await store(belfry.add, { from: (2 + round) * 10 ** 11, count: BURST / 20 }, inAYear);
  await sleep(3000);
  const [tally, dueAtMs] = [counter.expect(1), Date.now() + 1500];
  await store(belfry.add, tally, () => dueAtMs);
  await belfry.infra.servers.Kvrocks.stop("SIGKILL");
  await sleep(dueAtMs - Date.now());
  belfry.infra.servers.Kvrocks = await startKvrocks({ dir, port }, tools);
  await tally.allArrived();
  restarts.push(latenessOf(tally, () => dueAtMs).worst / 1000);
}
note("From a start after kill -9 to the first delivery", `${restarts.map(figure).join(", ")} s`);

await belfry.stop();
counter.close();
print();
