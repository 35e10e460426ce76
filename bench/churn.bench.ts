// Half an hour, or as many minutes as the argument says, of creating, cancelling, delivering and trimming on Kvrocks.
// No set is ever empty, which would let Kvrocks forget what was deleted from it.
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
const [DELIVERED, CANCELLED] = [450, 50];
const LEAD_MS = 4000;
const RETENTION_MS = 20_000;
const MOST_SLOWDOWN = 1.25;

const counter = await startCounter();
const belfry = await startBelfry("cluster", "disk", counter.url);
const queue = belfry.api.queue("bench");
await queue.configure({ retention: `${RETENTION_MS}ms` }, "PATCH");
await warmUp(belfry.add, counter);
await fill(belfry, "bench", 200_000);

/** Time-outs that never fire. They leave an ever longer run of deleted entries just behind the tasks that do. */
async function createAndCancel(second: number) {
  const idsOf = (at) => range(CANCELLED).map((n) => `timeout-${at}-${n}`);
  await belfry.add(idsOf(second).map((id) => ({ id, runAtMs: Date.now() + 3_600_000 })));
  await queue.send("POST", "/tasks/cancel", { ids: idsOf(second - 1) });
}

const [fromMs, parts] = [Date.now(), []];
for (const part of range(PARTS)) {
  const tally = counter.expect(PART_SECONDS * DELIVERED);
  const runAtOf = (n) => fromMs + LEAD_MS + 1000 * part * PART_SECONDS + Math.floor((1000 * n) / DELIVERED);
  const meter = meterCpu({ store: belfry.pids.Kvrocks, workers: belfry.pids.worker });
  for (const second of range(PART_SECONDS)) {
    const first = second * DELIVERED;
    await sleep(runAtOf(first) - LEAD_MS - Date.now());
    await store(belfry.add, { from: tally.from + first, count: DELIVERED }, (n) => runAtOf(first + n));
    await createAndCancel(part * PART_SECONDS + second);
  }
  const [cpu, { succeeded }] = [meter(), await queue.counts()];
  parts.push({ tally, runAtOf, cpu, succeeded, resident: residentMiB(belfry.pids.Kvrocks[0]) });
  console.error(`${part + 1} of ${PARTS}: ${JSON.stringify({ ...cpu, succeeded })}`);
}
for (const { tally } of parts) await tally.allArrived();
await belfry.stop();
counter.close();

// The workers do the same work all along, so their time stands for the machine's speed.
const costOf = ({ cpu }) => cpu.store / cpu.workers;
printTable(
  [
    "minutes",
    "p50, ms",
    "p99, ms",
    "early",
    "Kvrocks's share of a core",
    "against the workers'",
    "succeeded and kept",
    "resident MiB",
  ],
  parts.map((part, index) => {
    const { p50, p99, early } = latenessOf(part.tally, part.runAtOf);
    const minutes = [index, index + 1].map((edge) => figure((edge * PART_SECONDS) / 60)).join("–");
    const share = part.cpu.store / 1e6 / PART_SECONDS;
    return [minutes, ...[p50, p99, early, share, costOf(part), part.succeeded, part.resident].map(figure)];
  }),
);
if (costOf(parts.at(-1)) > MOST_SLOWDOWN * costOf(parts[0])) throw new Error("Kvrocks has slowed down.");
if (parts.at(-1).succeeded > (2 * DELIVERED * RETENTION_MS) / 1000) throw new Error("Trimming has fallen behind.");
