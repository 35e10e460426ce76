// Today's code beside the last release, in turns and each time on new servers. `releases [runs] [pattern of rows]`.
import { rmSync } from "node:fs";
import { sleep } from "@belfry/shared/platform";
import { buildRelease } from "@belfry/tests/release";
import { scratchDir } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, median, printTable, withSpread } from "./support/figures.ts";
import { burst, drain, inAYear, store, warmUp } from "./support/loads.ts";
import { startWorkers } from "./support/peers.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const [runs, wanted] = [Number(process.argv[2] ?? 3), new RegExp(process.argv[3] ?? "")];
const TASKS = 100_000;
const dir = scratchDir();
const PROGRAMS = { "0.2.0": await buildRelease("0.2.0", dir), today: undefined };

const PARTS = {
  async burst(belfry, counter) {
    const intakeAtLeast = await warmUp(belfry.add, counter);
    const { intake, perSecond, beside } = await burst(belfry.add, counter, TASKS, intakeAtLeast, async (tally) => {
      const used = meterCpu(belfry.pids);
      await tally.allArrived();
      return used();
    });
    return { "intake /s": intake, "burst /s": perSecond, "Redis's µs a task in a burst": beside.Redis / TASKS };
  },
  async grouped(belfry, counter) {
    await drain(belfry, counter, 1000, 20_000);
    const [many, one] = [await drain(belfry, counter, 1000, TASKS / 2), await drain(belfry, counter, 1, TASKS / 20)];
    return { "1,000 groups /s": many.perSecond, "one group /s": one.perSecond };
  },
  async pulled(belfry, counter) {
    const { add } = await belfry.queue("pulled", { target: null, pull: true });
    const workers = await startWorkers("belfry", belfry.api.url, counter.notesUrl);
    const { perSecond } = await burst(add, counter, TASKS, await warmUp(add, counter, TASKS / 2));
    await workers.stop();
    return { "pulled /s": perSecond };
  },
  async memory(belfry) {
    const { add } = await belfry.queue("waiting");
    const before = await belfry.redis.usedBytes();
    await store(add, { from: 10 ** 9, count: 2 * TASKS }, inAYear);
    // Redis finishes growing its tables in the background.
    await sleep(2000);
    return { "bytes a waiting task": ((await belfry.redis.usedBytes()) - before) / (2 * TASKS) };
  },
};

const results = {};
for (const run of range(runs)) {
  const turns = Object.entries(PROGRAMS);
  for (const [name, program] of run % 2 ? turns.toReversed() : turns) {
    const counter = await startCounter();
    const belfry = await startBelfry("cluster", "everysec", counter.url, program);
    for (const [, measure] of Object.entries(PARTS).filter(([part]) => wanted.test(part))) {
      for (const [row, value] of Object.entries(await measure(belfry, counter))) {
        results[row] ??= { "0.2.0": [], today: [] };
        results[row][name].push(value);
        console.error(`${run + 1} ${name}, ${row}: ${figure(value)}`);
      }
    }
    await belfry.stop();
    counter.close();
  }
}
rmSync(dir, { recursive: true });
printTable(
  ["", ...Object.keys(PROGRAMS), "ratio"],
  Object.entries(results).map(([row, { today, "0.2.0": released }]) => [
    row,
    withSpread(released),
    withSpread(today),
    figure(median(today) / median(released)),
  ]),
);
