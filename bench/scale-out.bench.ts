// One queue's rate, as primaries or workers are added. Each process has a CPU quota, and those of the part that grows
// have a small one, so that they are the bound and the machine is not. `scale-out [runs] [pattern of parts]`.
import { startNativeServers } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { figure, median, percent, percentile, printTable, withSpread } from "./support/figures.ts";
import { startOnCluster } from "./support/growing.ts";
import { store, warmUp } from "./support/loads.ts";
import { plotGrowth } from "./support/plot.ts";
import { withQuotas } from "./support/quota.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const [runs, wanted] = [Number(process.argv[2] ?? 3), new RegExp(process.argv[3] ?? "")];
const COUNTS = [1, 2, 4];
const TASKS_FOR_EACH = 10_000;
const ROOMY_SHARE = 0.7;
const PARTS = [
  { name: "Redis primaries", kind: "Redis", share: 0.1 },
  { name: "workers", kind: "worker", share: 0.15 },
].filter(({ name }) => wanted.test(name));

const shared = await startNativeServers([]);
// Watching 64 would take half of one primary's quota, and flatter the growth from there.
shared.env.BELFRY_PARTITIONS = "16";

/** Lets a backlog go. The rate is that of its middle four fifths. */
async function measure({ kind, share }, count: number) {
  const { Redis, worker } = { Redis: 1, worker: 2, [kind]: count };
  const counter = await startCounter();
  const roles = ["api", "poller", "poller", ...range(worker).map(() => "worker")];
  const belfry = await startOnCluster(shared, Redis, counter.url, roles);
  await warmUp(belfry.add, counter, 15_000 * worker);
  const tally = counter.expect(count * TASKS_FOR_EACH);
  await belfry.pause();
  await store(belfry.add, tally, () => undefined);
  const shares = Object.entries(belfry.pids).flatMap(([name, pids]) =>
    pids.map((pid) => [pid, name === kind ? share : ROOMY_SHARE]),
  );
  const used = await withQuotas(shares, async () => {
    const [meter, beganAtMs] = [meterCpu(belfry.pids), performance.now()];
    await belfry.resume();
    await tally.allArrived();
    return meter()[kind] / 1000 / (performance.now() - beganAtMs) / (count * share);
  });
  await belfry.stop();
  counter.close();
  const perSecond = (800 * tally.count) / (percentile(tally.arrivedAtMs, 0.9) - percentile(tally.arrivedAtMs, 0.1));
  console.error(`${count} of ${kind}: ${figure(perSecond)} a second, with ${percent(used)} of their quota`);
  return { perSecond, used };
}

const [rows, series] = [[], {}];
for (const part of PARTS) {
  const all = range(runs).map(() => []);
  for (const run of all) for (const count of COUNTS) run.push(await measure(part, count));
  const growth = COUNTS.map((_, at) => all.map((run) => run[at].perSecond / run[0].perSecond));
  series[part.name] = growth.map(median);
  for (const [at, count] of COUNTS.entries()) {
    const middle = (field) => median(all.map((run) => run[at][field]));
    const name = `${part.name}, with ${percent(part.share)} of a core each`;
    rows.push([
      at === 0 ? name : "",
      count,
      figure(middle("perSecond")),
      withSpread(growth[at]),
      percent(middle("used")),
    ]);
  }
}
await shared.stop();
printTable(["what grows", "to", "delivered a second", "times that of one", "of their quota, used"], rows);
if (process.argv.length === 2) plotGrowth("docs/reference/scale-out.svg", COUNTS, series);
