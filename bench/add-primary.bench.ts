// A fourth primary joins a Redis Cluster that holds five million tasks, while more are created and delivered.
// `add-primary [millions]`.
import { Belfry } from "@belfry/client";
import { sleep } from "@belfry/shared/platform";
import { startNativeServers } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { figure, percent, printTable } from "./support/figures.ts";
import { fill } from "./support/fill.ts";
import { startOnCluster } from "./support/growing.ts";
import { latenessOf, PAYLOAD, warmUp } from "./support/loads.ts";
import { idOf, startCounter } from "./support/receiver.ts";
import { describeLateness } from "./support/report.ts";

const WAITING = 1e6 * Number(process.argv[2] ?? 5);
const [PER_SECOND, MOST_SECONDS, DELAY_MS] = [1000, 150, 3000];

const [shared, counter] = [await startNativeServers([]), await startCounter()];
const belfry = await startOnCluster(shared, 3, counter.url);
await warmUp(belfry.add, counter);
await belfry.queue("waiting");
await fill(belfry, "waiting", WAITING);

// The client repeats what fails, as it does for users.
const { tasks } = new Belfry({ url: belfry.api.url }).queue("bench");
const [tally, fromMs] = [counter.expect(PER_SECOND * MOST_SECONDS), Date.now() + DELAY_MS];
const runAtOf = (n) => fromMs + Math.floor((n * 1000) / PER_SECOND);
const [creates, batch] = [[], PER_SECOND / 10];
let isOver = false;
async function create(first: number) {
  const sentAtMs = Date.now();
  await tasks.createMany(
    range(batch).map((n) => ({ id: idOf(tally.from + first + n), runAt: runAtOf(first + n), payload: PAYLOAD })),
  );
  return Date.now() - sentAtMs;
}
async function load() {
  for (let first = 0; !isOver && first < tally.count; first += batch) {
    await sleep(runAtOf(first) - DELAY_MS - Date.now());
    creates.push(create(first));
  }
}

const loading = load();
await sleep(2 * DELAY_MS);
const beganAtMs = Date.now();
await belfry.cluster.add();
await belfry.cluster.rebalance();
const tookMs = Date.now() - beganAtMs;
isOver = true;
await loading;
const [createMs, created] = [await Promise.all(creates), creates.length * batch];
await belfry.api.queue("bench").counted({ scheduled: 0, running: 0 });

const lost = tally.arrivedAtMs.subarray(0, created).filter(Number.isNaN).length;
const { scheduled } = (await belfry.api.queue("waiting").send("GET", "")).body.counts;
const added = belfry.cluster.nodes.at(-1);
let moved = 0;
for (const key of (await added.cli("keys", "*waiting/records")).split("\n"))
  moved += Number(await added.cli("hlen", key));
const lateness = latenessOf(tally, runAtOf, created);
printTable(
  ["", "result"],
  [
    ["Rebalancing", `${figure(tookMs / 1000)} s, and moved ${percent(moved / WAITING)} of the tasks`],
    ["Waiting tasks", `${scheduled} of ${WAITING}`],
    ["Created meanwhile", `${created}, of which ${lost} were lost and ${tally.repeats} repeated`],
    ["Their lateness", describeLateness(lateness)],
    ["The slowest create", `${figure(Math.max(...createMs))} ms`],
  ],
);
await belfry.stop();
await shared.stop();
counter.close();
if (lost + lateness.early > 0 || scheduled !== WAITING) throw new Error("A task was lost or early.");
