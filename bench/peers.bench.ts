// Belfry against BullMQ, Graphile Worker and pg-boss. The systems take turns, each time on new servers.
// Arguments narrow it: `peers [runs] [pattern for "everysec BullMQ" and the like]`.
import { range } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, median, percent, printTable, withSpread } from "./support/figures.ts";
import { burst, forNow, steady, warmUp } from "./support/loads.ts";
import { postsAlone, startPeer, timerAlone } from "./support/peers.ts";
import { plotLateness } from "./support/plot.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const [runs, wanted] = [Number(process.argv[2] ?? 3), new RegExp(process.argv[3] ?? "")];
const BURST = 100_000;
const SYSTEMS = {
  "Belfry cluster": (...args) => startBelfry("cluster", ...args),
  BullMQ: (...args) => startPeer("bullmq", ...args),
  "Belfry standalone": (...args) => startBelfry("standalone", ...args),
  "Graphile Worker": (...args) => startPeer("graphile-worker", ...args),
  "pg-boss": (...args) => startPeer("pg-boss", ...args),
};

async function measure(start, appendfsync) {
  const counter = await startCounter();
  const system = await start(appendfsync, counter.url);
  const intakeAtLeast = await warmUp(system.add, counter);
  const calls = await system.redis?.meterCalls();
  const meter = () => meterCpu({ ...system.pids, receiver: [process.pid] });
  const storing = meter();
  const rush = await burst(system.add, counter, BURST, intakeAtLeast, async (tally) => {
    const [toStore, delivering] = [storing(), meter()];
    await tally.allArrived();
    return { toStore, toDeliver: delivering() };
  });
  const even = await steady(system.add, counter);
  const now = await forNow(system.addOne, counter, 50);
  const result = { ...rush, cpu: rush.beside, even, now, early: rush.early + even.early, calls: await calls?.() };
  await system.stop();
  counter.close();
  return result;
}

const results = new Map();
const [alone, timer] = [[], []];
for (const run of range(runs)) {
  for (const appendfsync of ["everysec", "always"]) {
    for (const [name, start] of Object.entries(SYSTEMS)) {
      const key = `${appendfsync} ${name}`;
      if (!wanted.test(key)) continue;
      const result = await measure(start, appendfsync);
      results.set(key, [...(results.get(key) ?? []), result]);
      const { intake, perSecond, even, now } = result;
      console.error(`${run + 1} ${key}: ${[intake, perSecond, even.p50, even.p99, now.p50].map(figure).join(" | ")}`);
    }
  }
  const counter = await startCounter();
  alone.push(await postsAlone(counter, BURST));
  timer.push(await timerAlone(counter));
  counter.close();
}

const sum = (all, pick) => all.reduce((total, result) => total + pick(result), 0);
const COLUMNS = {
  "intake /s": ({ intake }) => intake,
  "burst /s": ({ perSecond }) => perSecond,
  "lateness p50, ms": ({ even }) => even.p50,
  "lateness p99, ms": ({ even }) => even.p99,
  "for now p50, ms": ({ now }) => now.p50,
};
printTable(
  ["system", ...Object.keys(COLUMNS), "early", "burst as a share of POSTs alone"],
  [
    ["a bare timer", "", "", ...["p50", "p99"].map((share) => withSpread(timer.map((one) => one[share])))],
    ...[...results].map(([key, all]) => [
      key,
      ...Object.values(COLUMNS).map((pick) => withSpread(all.map(pick))),
      sum(all, ({ early }) => early),
      percent(median(all.map(COLUMNS["burst /s"])) / median(alone)),
    ]),
  ],
);
console.log(`POSTs alone: ${withSpread(alone)} a second.\n`);

const belfry = [...results].filter(([key]) => key.includes("Belfry"));
printTable(
  ["system", "Redis calls", "20 ms or more", "longest, ms"],
  belfry.map(([key, all]) => [
    key,
    figure(sum(all, ({ calls }) => calls.calls)),
    sum(all, ({ calls }) => calls.slow),
    figure(Math.max(...all.map(({ calls }) => calls.longestMs))),
  ]),
);
printTable(
  ["system", "µs of CPU for a task", "process"],
  belfry.flatMap(([key, all]) =>
    ["toStore", "toDeliver"].map((phase) => [
      key,
      phase,
      Object.keys(all[0].cpu[phase])
        .map((name) => `${name} ${figure(median(all.map(({ cpu }) => cpu[phase][name])) / BURST)}`)
        .join(", "),
    ]),
  ),
);

if (process.argv.length === 2) {
  const series = Object.keys(SYSTEMS).map((name) => [
    name,
    results.get(`everysec ${name}`).flatMap(({ even }) => [...even.all]),
  ]);
  plotLateness("docs/reference/lateness.svg", Object.fromEntries(series));
}
