// A burst in bundles of 100, against the same unbundled and against pg-boss, with `appendfsync everysec`. `bundles [runs] [pattern]`.
import { range } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, printTable, withSpread } from "./support/figures.ts";
import { burst, warmUp } from "./support/loads.ts";
import { startPeer } from "./support/peers.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const [runs, wanted] = [Number(process.argv[2] ?? 3), new RegExp(process.argv[3] ?? "")];
const BURST = 200_000;

async function startBundling(url: string) {
  const belfry = await startBelfry("cluster", "everysec", url);
  return { ...belfry, ...(await belfry.queue("bundled", { bundle: { max: 100 } })) };
}

const SYSTEMS = Object.entries({
  "Belfry, unbundled": (url) => startBelfry("cluster", "everysec", url),
  "Belfry, in bundles of 100": startBundling,
  "pg-boss, in the same requests": (url) => startPeer("pg-boss", "everysec", `${url}#bundles`),
}).filter(([name]) => wanted.test(name));

const rates = SYSTEMS.map(() => []);
for (const _ of range(runs)) {
  for (const [at, [name, start]] of SYSTEMS.entries()) {
    const counter = await startCounter();
    const system = await start(counter.url);
    const { perSecond, beside } = await burst(
      system.add,
      counter,
      BURST,
      await warmUp(system.add, counter, 50_000),
      async (tally) => {
        const meter = meterCpu({ ...system.pids, receiver: [process.pid] });
        await tally.allArrived();
        return Object.entries(meter()).map(([role, micros]) => `${role} ${figure(micros / BURST)}`);
      },
    );
    await system.stop();
    counter.close();
    rates[at].push(perSecond);
    console.error(`${name}: ${figure(perSecond)} a second; µs for a task: ${beside.join(", ")}`);
  }
}
printTable(
  ["system", "burst /s", "times the first, in each run"],
  SYSTEMS.map(([name], at) => [
    name,
    withSpread(rates[at]),
    withSpread(rates[at].map((rate, run) => rate / rates[0][run])),
  ]),
);
