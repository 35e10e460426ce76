// Pull queues against BullMQ, with empty handlers, and what idle takes cost. `pull [runs]`.
import { sleep } from "@belfry/shared/platform";
import { sumOfMetric } from "@belfry/tests/metrics";
import { range, until } from "@belfry/tests/until";
import { Agent, request } from "undici";
import { startBelfry } from "./support/belfry.ts";
import { figure, median, percent, printTable, withSpread } from "./support/figures.ts";
import { burst, steady, warmUp } from "./support/loads.ts";
import { startPeer, startWorkers } from "./support/peers.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const runs = Number(process.argv[2] ?? 3);
const BURST = 100_000;
const IDLE_TAKES = 1000;
const WAIT_MS = 25_000;
/** For the api to compile what a take runs. */
const SETTLE_MS = 25_000;

async function startPulled(mode, counter) {
  const belfry = await startBelfry(mode, "everysec", counter.url);
  const { add } = await belfry.queue("pulled", { target: null, pull: true });
  const workers = await startWorkers("belfry", belfry.api.url, counter.notesUrl);
  return {
    add,
    async stop() {
      await belfry.api.queue("pulled").counted({ scheduled: 0, running: 0, dead: 0 });
      await workers.stop();
      await belfry.stop();
    },
  };
}

const SYSTEMS = {
  "Belfry cluster": (counter) => startPulled("cluster", counter),
  BullMQ: (counter) => startPeer("bullmq", "everysec", counter.notesUrl),
  "Belfry standalone": (counter) => startPulled("standalone", counter),
};

async function measure(start) {
  const counter = await startCounter();
  const system = await start(counter);
  // Code that runs once for a batch takes this long to be compiled.
  const intakeAtLeast = await warmUp(system.add, counter, BURST);
  const rush = await burst(system.add, counter, BURST, intakeAtLeast);
  const even = await steady(system.add, counter);
  await system.stop();
  counter.close();
  return { perSecond: rush.perSecond, p50: even.p50, p99: even.p99, early: rush.early + even.early };
}

/** The share of a core that Redis and the api use with no takes, and with takes that wait as those of `queue.work` do. */
async function idleCost(queues: number) {
  const belfry = await startBelfry("cluster", "everysec", "http://127.0.0.1:1/");
  async function share() {
    await sleep(SETTLE_MS);
    const used = meterCpu({ both: [...belfry.pids.Redis, ...belfry.pids.api] });
    await sleep(WAIT_MS);
    return used().both / 1000 / WAIT_MS;
  }
  for (const n of range(queues)) await belfry.queue(`idle${n}`, { target: null, pull: true });
  const without = await share();

  const dispatcher = new Agent();
  async function takeInVain(n) {
    await sleep((WAIT_MS * n) / IDLE_TAKES);
    const url = `${belfry.api.url}/v1/queues/idle${n % queues}/take`;
    while (!dispatcher.closed) {
      const { body } = await request(url, { method: "POST", body: `{"wait":"${WAIT_MS}ms"}`, dispatcher });
      if ((await body.text()) !== '{"items":[]}') throw new Error("An idle take was not answered with an empty list.");
    }
  }
  const takes = Promise.all(range(IDLE_TAKES).map(takeInVain));
  await until(async () => (await sumOfMetric(belfry.services, "belfry_waiting_takes")) === IDLE_TAKES);
  const withTakes = await share();
  await Promise.all([dispatcher.close(), takes]);
  await belfry.stop();
  return [without, withTakes, withTakes - without];
}

const results = Object.fromEntries(Object.keys(SYSTEMS).map((name) => [name, []]));
for (const run of range(runs)) {
  for (const [name, start] of Object.entries(SYSTEMS)) {
    results[name].push(await measure(start));
    console.error(`${run + 1} ${name}: ${Object.values(results[name].at(-1)).map(figure).join(" | ")}`);
  }
}
const all = (name, field) => results[name].map((result) => result[field]);
const ratio = (name, field) => median(all(name, field)) / median(all("BullMQ", field));
printTable(
  ["system", "burst /s", "times BullMQ's", "lateness p50, ms", "lateness p99, ms", "early"],
  Object.keys(results).map((name) => [
    name,
    withSpread(all(name, "perSecond")),
    figure(ratio(name, "perSecond")),
    withSpread(all(name, "p50")),
    withSpread(all(name, "p99")),
    Math.max(...all(name, "early")),
  ]),
);

const idle = [];
for (const queues of [1, IDLE_TAKES]) idle.push([queues, await idleCost(queues)]);
printTable(
  ["queues with 1,000 idle takes", "Redis and the api without them, share of a core", "with them", "their cost"],
  idle.map(([queues, shares]) => [queues, ...shares.map(percent)]),
);

if (ratio("Belfry cluster", "perSecond") < 2) throw new Error("The rate is under twice BullMQ's.");
if (ratio("Belfry cluster", "p99") >= 1) throw new Error("The p99 lateness is not under BullMQ's.");
if (idle.some(([, [, , cost]]) => cost >= 0.05)) throw new Error("Idle takes cost 5% of a core or more.");
