// What a steady stream costs, in each shape of work, beside BullMQ's plain one. `steady [runs] [pattern of rows] [seconds]`.
import { chunks, groupBy, sleep } from "@belfry/shared/platform";
import { range } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, median, printTable, withSpread } from "./support/figures.ts";
import { inGroups, latenessOf, store, warmUp } from "./support/loads.ts";
import { startPeer } from "./support/peers.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const [runs, wanted, seconds] = [Number(process.argv[2] ?? 3), new RegExp(process.argv[3] ?? ""), process.argv[4] ?? 6];
/** The stream runs this long before it is measured, and after. */
const MARGIN_S = 1;

/** Each comes to exist with its first task, as a tenant's would. */
function overQueues(belfry, url: string, count: number) {
  const queues = range(count).map((n) => belfry.into(`one-of-${count}-${n}`, { target: { url } }));
  return async (tasks) => {
    for (const some of chunks([...groupBy(tasks, ({ id }) => Number(id.slice(5)) % count)], 8))
      await Promise.all(some.map(([n, ofQueue]) => queues[n].add(ofQueue)));
  };
}

const plain = ({ add }) => add;

/** `prepare` answers how Belfry is given the tasks. */
const SHAPES = [
  { name: "100 a second", perSecond: 100, prepare: plain },
  { name: "1,000 a second", prepare: plain },
  { name: "the same, with an expiry", prepare: (belfry) => belfry.into("bench", { expiresAfter: "1h" }).add },
  { name: "in 1,000 groups", prepare: ({ add }) => inGroups(add, 1000) },
  {
    name: "with a concurrency of 200",
    prepare: async (belfry) => (await belfry.queue("limited", { concurrency: 200 })).add,
  },
  { name: "over 100 queues", leadMs: 6000, prepare: (belfry, url) => overQueues(belfry, url, 100) },
  { name: "4,000 a second", perSecond: 4000, prepare: plain },
]
  .map((shape) => ({ perSecond: 1000, ...shape }))
  .filter(({ name }) => wanted.test(name));

/** Answers the µs of CPU for a task, by the kind of process, and the lateness. */
async function measure({ pids }, add, counter, perSecond: number, leadMs = 1500) {
  const tally = counter.expect((Number(seconds) + 2 * MARGIN_S) * perSecond);
  const fromMs = Date.now() + leadMs + tally.count / 10;
  const runAtOf = (n) => fromMs + Math.floor((n * 1000) / perSecond);
  await store(add, tally, runAtOf);
  if (Date.now() > fromMs) throw new Error("The tasks came due while they were still being stored.");
  await sleep(fromMs + 1000 * MARGIN_S - Date.now());
  const [meter, before] = [meterCpu(pids), tally.arrived];
  await sleep(1000 * seconds);
  const cpu = Object.entries(meter()).map(([name, micros]) => [name, micros / (tally.arrived - before)]);
  await tally.allArrived();
  const { p99, early } = latenessOf(tally, runAtOf);
  if (early > 0) throw new Error(`${early} tasks were early.`);
  return { cpu: Object.fromEntries(cpu), p99 };
}

async function runBelfry(counter) {
  const belfry = await startBelfry("cluster", "always", counter.url);
  await warmUp(belfry.add, counter);
  await measure(belfry, belfry.add, counter, 1000);
  const results = [];
  for (const { prepare, perSecond, leadMs } of SHAPES)
    results.push(await measure(belfry, await prepare(belfry, counter.url), counter, perSecond, leadMs));
  await belfry.stop();
  return results;
}

async function runBullMq(counter) {
  const bullMq = await startPeer("bullmq", "always", counter.url);
  await warmUp(bullMq.add, counter);
  await measure(bullMq, bullMq.add, counter, 1000);
  const byRate = new Map();
  for (const { perSecond } of SHAPES)
    if (!byRate.has(perSecond)) byRate.set(perSecond, await measure(bullMq, bullMq.add, counter, perSecond));
  await bullMq.stop();
  return SHAPES.map(({ perSecond }) => byRate.get(perSecond));
}

const counter = await startCounter();
const all = [];
for (const _ of range(runs)) all.push({ ours: await runBelfry(counter), theirs: await runBullMq(counter) });
counter.close();

const total = ({ cpu }) => Object.values(cpu).reduce((sum, micros) => sum + micros, 0);
const ownOf = (result) => total(result) - result.cpu.Kafka - result.cpu.etcd;
const rowsOf = (describe) =>
  SHAPES.map(({ name }, at) => [
    name,
    ...describe((pick) => all.map(({ ours, theirs }) => pick(ours[at], theirs[at]))),
  ]);
printTable(
  ["work", "µs", "BullMQ's µs, plain", "ratio", "without Kafka and etcd", "p99 late, ms", "BullMQ's"],
  rowsOf((inEachRun) => [
    figure(median(inEachRun(total))),
    figure(median(inEachRun((_, theirs) => total(theirs)))),
    withSpread(inEachRun((ours, theirs) => total(ours) / total(theirs))),
    figure(median(inEachRun((ours, theirs) => ownOf(ours) / total(theirs)))),
    withSpread(inEachRun(({ p99 }) => p99)),
    figure(median(inEachRun((_, { p99 }) => p99))),
  ]),
);
const kinds = Object.keys(all[0].ours[0].cpu);
printTable(
  ["µs of CPU for a task", ...kinds],
  rowsOf((inEachRun) => kinds.map((kind) => figure(median(inEachRun(({ cpu }) => cpu[kind]))))),
);
