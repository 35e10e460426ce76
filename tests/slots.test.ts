import { useBelfry } from "@belfry/tests/fixture";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { describe, expect, onTestFinished, test } from "vitest";

const tasks = (count, more = {}) => range(count).map((n) => ({ id: `t${n}`, ...more }));

function recover(target) {
  target.answer = () => 200;
  for (const { response } of target.deliveries) response.end();
}

const belfry = useBelfry("standalone");
const scrape = async () => (await belfry.api.send("GET", "/metrics")).text;

/** A queue with 4,000 tasks for another host, which hangs. That is more than its shards' windows hold. */
async function withHangingHost(settings = {}) {
  const other = await startReceiver();
  onTestFinished(other.close);
  const hanging = other.target(hang);
  const queue = await belfry.queue(undefined, { timeout: "10m", ...settings });
  await queue.createAll(tasks(4000, { target: { url: hanging.url } }));
  await until(async () => (await scrape()).includes('belfry_overdue_tasks{waiting_on="slots"} 3744'));
  return { queue, hanging };
}

test.each([
  ["no limits", {}],
  ["a rate", { rate: { limit: 100_000, per: "1s" } }],
])("in a queue with %s, a host that hangs holds up no other, and its tasks say why they wait", async (_, settings) => {
  const { queue, hanging } = await withHangingHost(settings);
  await queue.createAll(range(200).map((n) => ({ id: `healthy${n}` })));
  await queue.counted({ succeeded: 200, running: 256, scheduled: 3744, overdue: 3744 });
  await queue.waitsOn("slots");
  const waiting = await queue.list("state=scheduled&limit=1000");
  expect(waiting.map(({ attempts, waitingOn }) => [attempts, waitingOn])).toEqual(range(3744).map(() => [0, "slots"]));
  const { steps } = (await queue.send("GET", `/forecast?from=${Date.now() - 3_600_000}&step=1d`)).body;
  expect(steps[0].count).toBe(3744);
  recover(hanging);
  await queue.counted({ succeeded: 4200 });
  expect(hanging.deliveries).toHaveLength(4000);
});

test("tasks that wait for slots can be cancelled, moved and paused", async () => {
  const { queue, hanging } = await withHangingHost();
  const [cancelled, moved] = (await queue.send("GET", "/tasks?state=scheduled&limit=2")).body.items;
  expect((await queue.cancel(cancelled.id)).status).toBe(200);
  expect((await queue.move(moved.id, { delay: "1h" })).body.waitingOn).toBeUndefined();
  await queue.send("POST", "/pause");
  recover(hanging);
  await queue.counted({ succeeded: 256, running: 0 });
  await queue.waitsOn("paused");
  await queue.send("POST", "/resume");
  await queue.counted({ succeeded: 3998, cancelled: 1, scheduled: 1 });
  expect(hanging.deliveries).toHaveLength(3998);
});

test("a host gets 256 connections, however its tasks name it, and more with a concurrency of the queue's own", async () => {
  const queue = await belfry.queue(hang, { timeout: "10m" });
  await queue.createAll(range(1500).map((id) => ({ id, target: id % 2 ? { url: `${queue.target.url}?own` } : null })));
  await until(async () => (await scrape()).includes('belfry_overdue_tasks{waiting_on="slots"} 1244'));
  await queue.configure({ concurrency: 1000 }, "PATCH");
  await queue.waitsOn("concurrency");
  await queue.counted({ running: 1000 });
  await queue.target.received(1000);
  recover(queue.target);
  await queue.counted({ succeeded: 1500 });
});

describe("a worker with 16 slots", () => {
  const belfry = useBelfry("standalone", { BELFRY_WORKER_CONCURRENCY: "16" });

  test("a task that waits because the worker is full as a whole gives no reason", async () => {
    for (const _ of range(8)) await (await belfry.queue(hang, { timeout: "10m" })).createAll(tasks(20));
    await until(async () => (await belfry.api.send("GET", "/metrics")).text.includes("belfry_attempts_in_progress 16"));
    const last = await belfry.queue();
    await last.create({ id: "a" });
    await until(async () =>
      (await belfry.api.send("GET", "/v1/overview")).body.queues.some(
        ({ name, lateMs }) => name === last.name && lateMs > 0,
      ),
    );
    expect((await last.get("a")).body).toMatchObject({ state: "scheduled" });
    expect((await last.get("a")).body.waitingOn).toBeUndefined();
  });
});
