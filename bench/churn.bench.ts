// Half an hour, or as many minutes as the argument says, of creating, cancelling, delivering and trimming on Kvrocks.
// No set is ever empty, which would let Kvrocks forget what was deleted from it.
// The machine's speed drifts by more than a slowdown would show. So the used store is then compared with an unused one.
import { sleep } from "@belfry/shared/platform";
import { range } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, printTable } from "./support/figures.ts";
import { fill } from "./support/fill.ts";
import { latenessOf, store, warmUp } from "./support/loads.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu, residentMiB } from "./support/usage.ts";

const PARTS = 6;
const PART_SECONDS = (60 * Number(process.argv[2] ?? 30)) / PARTS;
const FULL_LOAD = { delivered: 450, cancelled: 50 };
/** For two stores at once. A store with no time to spare makes larger batches, which would hide its cost. */
const LIGHT_LOAD = { delivered: 135, cancelled: 15 };
const COMPARED_SECONDS = 180;
const LEAD_MS = 4000;
const RETENTION_S = 20;
const MOST_SLOWDOWN = 1.25;

const counter = await startCounter();

async function start() {
  const belfry = await startBelfry("cluster", "disk", counter.url);
  const queue = belfry.api.queue("bench");
  await queue.configure({ retention: `${RETENTION_S}s` }, "PATCH");
  await warmUp(belfry.add, counter, 1000);
  await fill(belfry, "bench", 200_000);
  return { belfry, queue, timeouts: [] };
}

/** Time-outs that never fire. They leave an ever longer run of deleted entries just behind the tasks that do. */
async function replaceTimeouts({ belfry, queue, timeouts }, count: number) {
  const ids = range(count).map((n) => `timeout-${Date.now()}-${n}`);
  await belfry.add(ids.map((id) => ({ id, runAtMs: Date.now() + 3_600_000 })));
  if (timeouts.length > 0) await queue.send("POST", "/tasks/cancel", { ids: timeouts.splice(0) });
  timeouts.push(...ids);
}

async function churn(system, seconds: number, { delivered, cancelled }) {
  const { belfry, queue } = system;
  const [fromMs, tally] = [Date.now() + LEAD_MS, counter.expect(seconds * delivered)];
  const runAtOf = (n) => fromMs + Math.floor((1000 * n) / delivered);
  const meter = meterCpu({ store: belfry.pids.Kvrocks });
  for (const second of range(seconds)) {
    const first = second * delivered;
    await store(belfry.add, { from: tally.from + first, count: delivered }, (n) => runAtOf(first + n));
    await replaceTimeouts(system, cancelled);
    await sleep(runAtOf(first + delivered) - LEAD_MS - Date.now());
  }
  const [share, { succeeded }] = [meter().store / 1000 / (Date.now() + LEAD_MS - fromMs), await queue.counts()];
  console.error(JSON.stringify({ seconds, share, succeeded }));
  return { tally, runAtOf, share, succeeded, resident: residentMiB(belfry.pids.Kvrocks[0]) };
}

const [unused, used, parts] = [await start(), await start(), []];
for (const _ of range(PARTS)) parts.push(await churn(used, PART_SECONDS, FULL_LOAD));
const churnBoth = (seconds) => Promise.all([used, unused].map((system) => churn(system, seconds, LIGHT_LOAD)));
// Until both trim at this rate.
await churnBoth(2 * RETENTION_S);
const [old, fresh] = await churnBoth(COMPARED_SECONDS);
for (const { tally } of [...parts, old, fresh]) await tally.allArrived();
for (const { belfry } of [used, unused]) await belfry.stop();
counter.close();

function row(name, { tally, runAtOf, share, succeeded, resident }) {
  const { p50, p99, early } = latenessOf(tally, runAtOf);
  return [name, ...[p50, p99, early, share, succeeded, resident].map(figure)];
}

const minutesAt = (edge) => figure((edge * PART_SECONDS) / 60);
printTable(
  ["minutes", "p50, ms", "p99, ms", "early", "Kvrocks's share of a core", "succeeded and kept", "resident MiB"],
  [
    ...parts.map((part, index) => row(`${minutesAt(index)}–${minutesAt(index + 1)}`, part)),
    row("then, with a light load", old),
    row("an unused store beside it", fresh),
  ],
);
if (old.share > MOST_SLOWDOWN * fresh.share) throw new Error("Kvrocks has slowed down.");
if (parts.at(-1).succeeded > 2 * FULL_LOAD.delivered * RETENTION_S) throw new Error("Trimming has fallen behind.");
