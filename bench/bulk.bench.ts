// How late bulk work makes another queue's tasks, with `appendfsync always`. `bulk [runs] [pattern of cases]`.
import { sleep } from "@belfry/shared/platform";
import { range, until } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { printTable, withSpread } from "./support/figures.ts";
import { inAYear, inGroups, store, warmUp } from "./support/loads.ts";
import { startNeighbour } from "./support/neighbour.ts";
import { startCounter } from "./support/receiver.ts";
import { addSchedulesTo } from "./support/schedules.ts";

const [runs, wanted] = [Number(process.argv[2] ?? 3), new RegExp(process.argv[3] ?? "")];
const MANY = { from: 10 ** 9, count: 100_000 };

const counter = await startCounter();
const belfry = await startBelfry("cluster", "always", counter.url);
const beside = await startNeighbour(belfry, counter);
await warmUp(belfry.add, counter);

async function hasNoTimer(pattern: RegExp) {
  const { client } = belfry.redis;
  const lists = await Promise.all(timerKeys.map((key) => client.zrange(key, 0, -1)));
  return !lists.flat().some((name) => pattern.test(name));
}
const timerKeys = await belfry.redis.client.keys("*}:timers");

/** Each fills a queue, and answers the work and when it begins. */
const CASES = {
  async "Three cancels with `limit: 10000`"(queue) {
    await store(queue.add, { ...MANY, count: 30_000 }, inAYear);
    async function work() {
      for (const _ of range(3)) {
        const { body } = await queue.send("POST", "/tasks/cancel", { all: true, limit: 10_000 });
        if (body.count !== 10_000) throw new Error(`A cancel answered ${JSON.stringify(body)}.`);
      }
    }
    return { work };
  },
  async "A change of `perGroup` over 100,000 groups"(queue) {
    await store(inGroups(queue.add, MANY.count), MANY, inAYear);
    async function work() {
      await queue.send("PATCH", "", { perGroup: { concurrency: 2, ordered: false } });
      await until(() => sleep(250).then(() => hasNoTimer(/:(re)?groups?$/)), 60_000);
    }
    return { work };
  },
  async "100,000 schedules in one second, and their deliveries"() {
    const [tally, atMs] = [counter.expect(MANY.count), 1000 * Math.ceil(Date.now() / 1000 + 12)];
    await store(
      (tasks) => addSchedulesTo(belfry, tasks),
      tally,
      () => atMs,
    );
    if (Date.now() > atMs - 1000) throw new Error("The schedules came due while they were still being stored.");
    return { work: tally.allArrived, atMs };
  },
};

const rows = [];
for (const [name, prepare] of Object.entries(CASES).filter(([name]) => wanted.test(name))) {
  const all = [];
  for (const _ of range(runs)) {
    const queue = { ...belfry.api.queue("schedules"), ...(await belfry.queue("schedules")) };
    const { work, atMs = Date.now() + 1500 } = await prepare(queue);
    all.push(await beside(200, 40, atMs, work));
    await queue.send("DELETE", "?force=true");
  }
  const column = (field) => withSpread(all.map((one) => one[field]));
  rows.push([name, column("seconds"), column("p50"), column("p99"), column("worst")]);
}
await belfry.stop();
counter.close();
printTable(["beside", "seconds", "p50, ms", "p99, ms", "worst, ms"], rows);
