// What a read costs with a million tasks stored, against ten thousand. Each size has a Redis of its own, and the two
// are asked in turn.
import { deploy } from "@belfry/tests/processes";
import { startNativeServers } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { percentile, printTable } from "./support/figures.ts";

const DAY_MS = 86_400_000;
const FROM_MS = Date.now() + DAY_MS;
const TASKS_PER_TAG = 10;

async function fill(count: number) {
  const servers = await startNativeServers(["appendfsync no"]);
  const belfry = await deploy("standalone", servers.env);
  const queue = belfry.api.queue("reads");
  await queue.configure({ target: { url: "http://127.0.0.1:1/" } });
  for (let from = 0; from < count; from += 10_000) {
    const task = (n) => ({
      id: `task-${n}`,
      runAt: FROM_MS + Math.floor((n * 30 * DAY_MS) / count),
      tags: [`customer:${n % (count / TASKS_PER_TAG)}`],
      payload: "x".repeat(98),
    });
    await queue.createAll(range(10_000).map((n) => task(from + n)));
  }
  return { count, api: belfry.api, stop: () => belfry.stop().then(servers.stop) };
}

const base = "/v1/queues/reads";
const READS = {
  "a task by its id": [(n, count) => `${base}/tasks/task-${(n * 7919) % count}`, (body) => body.state === "scheduled"],
  "a page of 100, in due order": [
    (n) => `${base}/tasks?state=scheduled&runAtFrom=${FROM_MS + n * 3_600_000}`,
    (body) => body.items.length === 100,
  ],
  "a tag's 10 tasks": [(n) => `${base}/tasks?tag=customer:${n}`, (body) => body.items.length === TASKS_PER_TAG],
  "a tag's 10 tasks, in any queue": [
    (n) => `/v1/tasks?tag=customer:${n}`,
    (body) => body.items.length === TASKS_PER_TAG,
  ],
  "a forecast of 30 days": [
    () => `${base}/forecast?from=${FROM_MS}&to=${FROM_MS + 30 * DAY_MS}&step=1d`,
    (body, count) => body.steps.reduce((sum, step) => sum + step.count, 0) === count,
  ],
};

const stores = [await fill(10_000), await fill(1_000_000)];
const rows = [];
for (const [name, [pathOf, isRight]] of Object.entries(READS)) {
  const times = stores.map(() => []);
  for (const n of range(300)) {
    for (const [index, { api, count }] of stores.entries()) {
      const beganAtMs = performance.now();
      const { body } = await api.send("GET", pathOf(n, count));
      times[index].push(performance.now() - beganAtMs);
      if (!isRight(body, count)) throw new Error(`Wrong answer for ${name}`);
    }
  }
  const [small, large] = times.map((all) => percentile(all, 0.5));
  rows.push([name, `${small.toFixed(2)} ms`, `${large.toFixed(2)} ms`, (large / small).toFixed(2)]);
}
await Promise.all(stores.map(({ stop }) => stop()));
printTable(["read", "10,000 stored", "1,000,000 stored", "ratio"], rows);
