// Today's code beside the last release. Both run throughout, on servers of their own, and take short turns, since the
// machine's speed drifts. `releases [turns] [pattern of parts]`.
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

const [turns, wanted] = [Number(process.argv[2] ?? 7), new RegExp(process.argv[3] ?? "")];
const TASKS = 50_000;
const dir = scratchDir();

async function startSystem(program?) {
  const counter = await startCounter();
  return { counter, belfry: await startBelfry("cluster", "everysec", counter.url, program) };
}

/** Each warms a system up, and answers what to do in a turn, and perhaps at the end. */
const PARTS = {
  async burst({ belfry, counter }) {
    const intakeAtLeast = await warmUp(belfry.add, counter, TASKS);
    async function turn() {
      const { intake, perSecond } = await burst(belfry.add, counter, TASKS, intakeAtLeast);
      return { "Stored a second": intake, "A burst, delivered a second": perSecond };
    }
    return { turn };
  },
  async grouped({ belfry, counter }) {
    await drain(belfry, counter, 1000, 20_000);
    async function turn() {
      const [many, one] = [await drain(belfry, counter, 1000, 20_000), await drain(belfry, counter, 1, 2000)];
      return { "1,000 groups, delivered a second": many.perSecond, "One group, delivered a second": one.perSecond };
    }
    return { turn };
  },
  async pulled({ belfry, counter }) {
    const { add } = await belfry.queue("pulled", { target: null, pull: true });
    const workers = await startWorkers("belfry", belfry.api.url, counter.notesUrl);
    const intakeAtLeast = await warmUp(add, counter, 2 * TASKS);
    const turn = async () => ({ "Pulled a second": (await burst(add, counter, TASKS, intakeAtLeast)).perSecond });
    return { turn, end: workers.stop };
  },
  async memory({ belfry }) {
    let queues = 0;
    async function turn() {
      const { add } = await belfry.queue(`waiting${queues++}`);
      const before = await belfry.redis.usedBytes();
      await store(add, { from: 10 ** 9, count: TASKS }, inAYear);
      // Redis finishes growing its tables in the background.
      await sleep(500);
      return { "Bytes for a waiting task": ((await belfry.redis.usedBytes()) - before) / TASKS };
    }
    return { turn };
  },
};

const systems = [await startSystem(await buildRelease("0.2.0", dir)), await startSystem()];
const results = {};
for (const [, prepare] of Object.entries(PARTS).filter(([name]) => wanted.test(name))) {
  const parts = [await prepare(systems[0]), await prepare(systems[1])];
  for (const turn of range(turns)) {
    for (const index of turn % 2 ? [1, 0] : [0, 1]) {
      for (const [row, value] of Object.entries(await parts[index].turn())) {
        results[row] ??= [[], []];
        results[row][index].push(value);
      }
    }
  }
  await Promise.all(parts.map(({ end }) => end?.()));
}
for (const { belfry, counter } of systems) await belfry.stop().finally(counter.close);
rmSync(dir, { recursive: true });
printTable(
  ["", "0.2.0", "today", "ratio in a turn"],
  Object.entries(results).map(([row, [released, today]]) => [
    row,
    figure(median(released)),
    figure(median(today)),
    withSpread(today.map((value, turn) => value / released[turn])),
  ]),
);
