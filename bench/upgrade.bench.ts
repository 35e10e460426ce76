// How long deliveries are held when `belfry upgrade` shuts out 0.2.0, at 1,000 tasks a second. The old poller and worker
// are left running, which is the worst case. It fails past 5 s, or if a task is lost or early. `upgrade [pattern]`.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { sleep } from "@belfry/shared/platform";
import { startReceiver } from "@belfry/tests/receiver";
import { buildRelease } from "@belfry/tests/release";
import { scratchDir, startNativeServers } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { installRelease } from "../tests/upgrade/installation.ts";
import { redisConfig, taskJson } from "./support/belfry.ts";
import { figure, printTable } from "./support/figures.ts";
import { inAYear, inGroups, store } from "./support/loads.ts";

const [TASKS, MILLION] = [20_000, 1_000_000];
const dir = scratchDir();
const program = await buildRelease("0.2.0", dir);
const receiver = await startReceiver();

async function filling(queue, settings) {
  await queue.configure(settings);
  return async (tasks) => {
    const { body } = await queue.send("POST", "/tasks/batch", `{"tasks":[${tasks.map((task) => taskJson(task))}]}`);
    assert.equal(body.created, tasks.length);
  };
}

/** Each has 0.2.0 fill the queue, and answers how many tasks that leaves scheduled. */
const STORES = {
  async "Ten million tasks, a million of them in groups' lines"(queue) {
    const add = await filling(queue, { target: { url: "http://127.0.0.1:1/" } });
    await store(add, { from: 0, count: 9 * MILLION - 1000 }, inAYear);
    await store(inGroups(add, 1000), { from: 9 * MILLION, count: MILLION + 1000 }, inAYear);
    return 10 * MILLION;
  },
};

async function measure(fill) {
  const servers = await startNativeServers([...redisConfig("everysec"), "maxmemory 0"]);
  const { old, standBy, upgrade, stop } = await installRelease(program, servers.env);
  const stored = await fill(old[0].api.queue("stored"));
  const today = await standBy();
  const { url, deliveries } = receiver.target();
  const fromMs = Date.now() + 5000;
  await old[0].api.queue("q").createAll(range(TASKS).map((id) => ({ id, runAt: fromMs + id, target: { url } })));
  await sleep(fromMs + 5000 - Date.now());
  assert.equal((await upgrade()).exit, 0);
  await until(() => new Set(deliveries.map(({ id }) => id)).size === TASKS, 120_000);
  const { scheduled, running } = await today[0].api.queue("stored").counts();
  assert.equal(scheduled + running, stored);
  await stop();
  await servers.stop();

  const latenessesMs = deliveries.map(({ latenessMs }) => latenessMs);
  assert.ok(Math.min(...latenessesMs) >= 0, "a task was early");
  const heldMs = Math.max(...deliveries.slice(1).map(({ atMs }, n) => atMs - deliveries[n].atMs));
  return [heldMs, Math.max(...latenessesMs), deliveries.length - TASKS];
}

const rows = [];
for (const [name, fill] of Object.entries(STORES).filter(([name]) => new RegExp(process.argv[2] ?? "").test(name))) {
  rows.push([name, await measure(fill)]);
  console.error(rows.at(-1).join(" | "));
}
receiver.close();
rmSync(dir, { recursive: true });
printTable(
  ["the store has", "longest time with no delivery, ms", "latest task, ms", "repeats"],
  rows.map(([name, figures]) => [name, ...figures.map(figure)]),
);
assert.ok(
  rows.every(([, [heldMs]]) => heldMs < 5000),
  "deliveries were held for over 5 s",
);
