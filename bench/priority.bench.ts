// How soon a task of priority 1 starts behind a million overdue ones, with `appendfsync everysec`. `priority [tasks]`.
import { sleep } from "@belfry/shared/platform";
import { startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, median, printTable } from "./support/figures.ts";
import { store } from "./support/loads.ts";

const BACKLOG = { from: 0, count: Number(process.argv[2] ?? 1_000_000) };
const URGENT_TASKS = 40;

const receiver = await startReceiver();
const target = receiver.target();
const belfry = await startBelfry("cluster", "everysec", target.url);
const answerAfter = (ms: number) => () => sleep(ms * (0.5 + Math.random())).then(() => 200);

async function fill(name: string, settings = {}) {
  const queue = { ...belfry.api.queue(name), ...(await belfry.queue(name, settings)) };
  await queue.pause();
  await store(queue.add, BACKLOG, (n) => Date.now() - 3_600_000 + (n % 1000));
  return queue;
}

let sent = 0;
/** `starts` has each start as it comes. */
async function measure(name: string, queue, starts) {
  await sleep(5000);
  const [lateMs, passedBy, firstStart, beganAtMs] = [[], [], starts.length, Date.now()];
  for (const _ of range(URGENT_TASKS)) {
    const [id, sentAtMs] = [`urgent-${sent++}`, Date.now()];
    await queue.create({ id, priority: 1 });
    const from = starts.length;
    const at = await until(() => starts.findLastIndex((one) => one.id === id) + 1);
    lateMs.push(starts[at - 1].atMs - sentAtMs);
    passedBy.push(Math.max(0, at - 1 - from));
    await sleep(100 * Math.random());
  }
  const perSecond = (1000 * (starts.length - firstStart)) / (Date.now() - beganAtMs);
  const both = (values) => `${median(values)}, ${Math.max(...values)}`;
  console.error(name, both(lateMs));
  return [name, figure(perSecond), both(lateMs), both(passedBy)];
}

const rows = [];
const pushed = await fill("pushed");
for (const [name, settings, answerMs] of [
  ["A rate of 100 a second", { rate: { limit: 100, per: "1s" } }, 0],
  ["A concurrency of 5, with answers after about 500 ms", { rate: null, concurrency: 5 }, 500],
  ["A host that answers after about 10 s", { concurrency: null }, 10_000],
]) {
  target.answer = answerAfter(answerMs);
  await pushed.configure(settings, "PATCH");
  await pushed.resume();
  await sleep(2 * answerMs);
  rows.push(await measure(name, pushed, target.deliveries));
}
await pushed.send("DELETE", "?force=true");

const pulled = await fill("pulled", { target: null, pull: true });
await pulled.resume();
const [taken, done] = [[], new AbortController()];
async function consume() {
  while (!done.signal.aborted) {
    const [{ id, token }] = await pulled.take();
    taken.push({ id, atMs: Date.now() });
    await answerAfter(100)();
    await belfry.api.report("succeed", { token });
  }
}
const consuming = consume();
rows.push(await measure("One consumer that takes about 100 ms for each", pulled, taken));
done.abort();
await consuming;

await belfry.stop();
receiver.close();
printTable(
  [
    "behind",
    "starts a second",
    "from its request to its start, ms: median, worst",
    "others that started meanwhile: median, most",
  ],
  rows,
);
