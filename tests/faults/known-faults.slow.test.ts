import { deploy } from "@belfry/tests/processes";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { startProxy } from "./proxy.ts";

// Faults that users have reported of other schedulers, and that need a killed process.
const servers = inject("servers");
const receiver = await startReceiver();
afterAll(receiver.close);

async function belfryOf(roles, answer?) {
  const belfry = await deploy("cluster", servers, {}, roles);
  onTestFinished(belfry.stop);
  const [target, queue] = [receiver.target(answer), belfry.api.queue("q")];
  await queue.configure({ target: { url: target.url }, timeout: "5m" });
  return { belfry, target, queue };
}

test("20,000 overdue tasks all arrive, once, though the poller is killed as it drains them", async () => {
  const { belfry, target, queue } = await belfryOf(["api"]);
  await queue.createAll(range(20_000).map((id) => ({ id })));
  const poller = await belfry.add("poller");
  const starting = belfry.add("worker");
  await target.received(500);
  await poller.stop("SIGKILL");
  expect((await queue.counts()).scheduled).toBeGreaterThan(0);
  await starting;
  await belfry.add("poller");
  await queue.counted({ succeeded: 20_000 }, 120_000);
  expect([target.deliveries.length, new Set(target.deliveries.map(({ id }) => id)).size]).toEqual([20_000, 20_000]);
});

test("100 attempts all end, though their worker is cut from Redis and then killed", async () => {
  const { belfry, target, queue } = await belfryOf(["api", "poller"], hang);
  const proxy = await startProxy(Number(new URL(servers.BELFRY_REDIS_URL).port));
  onTestFinished(proxy.close);
  const worker = await belfry.add("worker", { BELFRY_REDIS_URL: `redis://127.0.0.1:${proxy.port}` });
  await queue.createAll(range(100).map((id) => ({ id })));
  await target.received(100);
  proxy.cut();
  await until(() => worker.output().includes("BELFRY_REDIS_URL) is unavailable"));
  await worker.stop("SIGKILL");
  target.answer = () => 200;
  await belfry.add("worker");
  await queue.counted({ succeeded: 100, running: 0, scheduled: 0 });
});

test("a task with one attempt is delivered again, under the same webhook-id, when its worker is killed", async () => {
  const { belfry, target, queue } = await belfryOf(["api", "poller", "worker"], hang);
  const { body: task } = await queue.create({ id: "a", retry: { maxAttempts: 1 } });
  await target.received();
  await belfry.services[2].stop("SIGKILL");
  target.answer = () => 200;
  await belfry.add("worker");
  expect((await queue.reaches("a", "succeeded")).attempts).toBe(1);
  expect(target.deliveries.map(({ attempt, headers }) => [attempt, headers["webhook-id"]])).toEqual(
    range(2).map(() => [1, task.webhookId]),
  );
});

test("a poller that is cut from Redis, but not from etcd, gives its partitions to the other", async () => {
  const { belfry, queue } = await belfryOf(["api", "poller", "worker"]);
  const proxy = await startProxy(Number(new URL(servers.BELFRY_REDIS_URL).port));
  onTestFinished(proxy.close);
  await belfry.add("poller", { BELFRY_REDIS_URL: `redis://127.0.0.1:${proxy.port}` });
  const owners = async () =>
    new Set((await belfry.api.send("GET", "/v1/cluster")).body.partitions.map(({ owner }) => owner));
  await until(async () => (await owners()).size === 2 && !(await owners()).has(null));
  proxy.silence();
  await queue.createAll(range(500).map((id) => ({ id })));
  await queue.counted({ succeeded: 500 });
});

test("tasks that wait for slots all arrive, though the only worker that knew of them is killed", async () => {
  const { belfry, target, queue } = await belfryOf(["api", "poller", "worker"], hang);
  await queue.createAll(range(1000).map((id) => ({ id })));
  await until(async () => (await belfry.api.send("GET", "/metrics")).text.includes('{waiting_on="slots"} 744'));
  await belfry.services[2].stop("SIGKILL");
  target.answer = () => 200;
  await belfry.add("worker");
  await queue.counted({ succeeded: 1000 }, 120_000);
  expect(target.deliveries).toHaveLength(1256);
});
