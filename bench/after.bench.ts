// Tasks that wait for tasks, with `appendfsync everysec`. `after [members]`.
import { range } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, median, percentile, printTable } from "./support/figures.ts";
import { store, warmUp } from "./support/loads.ts";
import { idOf, nowMs, startCounter } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const MEMBERS = Number(process.argv[2] ?? 1_000_000);

const counter = await startCounter();
const belfry = await startBelfry("cluster", "everysec", counter.url);
await warmUp(belfry.add, counter);
const queue = { ...belfry.api.queue("bench"), ...belfry.into("bench") };

const rows = [];
/** `run` stores its tasks while the queue is paused, and answers what to say once they have arrived. */
async function measure(name: string, run) {
  const calls = await belfry.redis.meterCalls();
  await queue.pause();
  const { last, describe } = await run();
  await queue.resume();
  await last.allArrived();
  rows.push([name, describe(), figure((await calls()).longestMs)]);
  console.error(rows.at(-1).join(" | "));
}

async function timed(work) {
  const [meter, beganAtMs] = [meterCpu(belfry.pids), nowMs()];
  await work();
  return { seconds: (nowMs() - beganAtMs) / 1000, redisMicros: meter().Redis };
}

const storeWaiters = (tally, after) => timed(() => store(belfry.into("bench", { after }).add, tally, () => undefined));

for (const count of [MEMBERS / 10, MEMBERS]) {
  await measure(`One after a tag of ${figure(count)}`, async () => {
    const [members, last, tag] = [counter.expect(count), counter.expect(1), `run-${count}`];
    await store(belfry.into("bench", { tags: [tag] }).add, members, () => undefined);
    const { seconds, redisMicros } = await storeWaiters(last, { tag });
    const accepted = `Accepted in ${figure(seconds)} s, with ${figure(redisMicros / count)} µs of Redis for each member`;
    return {
      last,
      describe: () => `${accepted}; started ${figure(last.lastAtMs - members.lastAtMs)} ms after the last`,
    };
  });
}

await measure("A chain of 1,000", async () => {
  const last = counter.expect(1000);
  const links = range(1000).map((n) => ({
    id: idOf(last.from + n),
    after: n > 0 ? { ids: [idOf(last.from + n - 1)] } : null,
  }));
  const { seconds } = await timed(() => queue.createAll(links));
  function describe() {
    const gaps = range(999).map((n) => last.arrivedAtMs[n + 1] - last.arrivedAtMs[n]);
    const mean = (last.lastAtMs - last.arrivedAtMs[0]) / 999;
    return `Accepted in ${figure(seconds)} s; ${figure(mean)} ms a link, with a median of ${figure(median(gaps))} and a p99 of ${figure(percentile(gaps, 0.99))}`;
  }
  return { last, describe };
});

for (const [name, count] of [
  ["10,000 after one", 1],
  ["10,000 after a tag of 10,000", 10_000],
]) {
  await measure(name, async () => {
    const [members, last] = [counter.expect(count), counter.expect(10_000)];
    await store(belfry.into("bench", { tags: [name] }).add, members, () => undefined);
    const { seconds } = await storeWaiters(last, count === 1 ? { ids: [idOf(members.from)] } : { tag: name });
    const afterMs = (atMs) => figure(atMs - members.lastAtMs);
    const describe = () =>
      `Accepted in ${figure(seconds)} s; started from ${afterMs(percentile(last.arrivedAtMs, 0))} to ${afterMs(last.lastAtMs)} ms after the last`;
    return { last, describe };
  });
}

await belfry.stop();
counter.close();
printTable(["case", "result", "longest Redis call, ms"], rows);
