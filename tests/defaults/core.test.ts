import { ownBelfry } from "@belfry/tests/own-belfry";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { afterAll, expect, inject, test } from "vitest";

const [redis, receiver] = [new Redis(inject("servers").BELFRY_REDIS_URL), await startReceiver()];
afterAll(() => [redis.disconnect(), receiver.close()]);

const HOUR_MS = 3_600_000;

test("a slow attempt that began before its breaker opened does not close it", async () => {
  const { api } = await ownBelfry({});
  const [queue, target] = [api.queue("q"), receiver.target(({ id }) => (id === "slow" ? hang() : 500))];
  await queue.configure({
    target: { url: target.url },
    retry: { maxAttempts: 1 },
    breaker: { failures: 3, cooldown: "1h" },
  });
  await queue.create({ id: "slow" });
  const [slow] = await target.received();
  await queue.createAll(range(3).map((id) => ({ id })));
  await until(async () => (await queue.send("GET", "")).body.breakerOpenedAt);
  await queue.createAll(range(200).map((n) => ({ id: `held-${n}` })));

  slow.response.end();
  await queue.reaches("slow", "succeeded");
  // A task that goes through another queue shows that the worker has had time to act.
  await api.queue("other").create({ id: "after", delay: "500ms", target: { url: receiver.target().url } });
  await api.queue("other").reaches("after", "succeeded");
  expect((await queue.send("GET", "")).body).toMatchObject({
    waitingOn: "breaker",
    counts: { scheduled: 200, dead: 3 },
  });
});

/** A Belfry whose store's clock is an hour ahead, until `goBack`. */
async function anHourAhead(partitions = 1) {
  const { api, env } = await ownBelfry({ BELFRY_TEST_CLOCK: "true", BELFRY_PARTITIONS: String(partitions) });
  const setClock = (aheadMs) => redis.set(`${env.BELFRY_NAMESPACE}:{meta}:advanced`, aheadMs);
  await setClock(HOUR_MS);
  await until(async () => Date.parse((await api.send("GET", "/v1/clock")).body.now) > Date.now() + HOUR_MS / 2);
  return { api, queue: api.queue("q"), goBack: () => setClock(0) };
}

test("a task's end is reported after the store's clock has gone back behind its queue's creation", async () => {
  const [{ queue, goBack }, target, told] = [await anHourAhead(), receiver.target(), receiver.target()];
  await queue.configure({ target: { url: target.url }, onSuccess: { url: told.url } });
  await goBack();
  await queue.create({ id: "a" });
  expect(JSON.parse((await told.received())[0].body)).toMatchObject({ type: "task.succeeded", task: { id: "a" } });
});

test("a queue shows as failing after the store's clock has gone back behind its creation", async () => {
  const { api, queue, goBack } = await anHourAhead();
  await queue.configure({ target: { url: receiver.target(() => 410).url } });
  await goBack();
  await until(async () => Date.parse((await api.send("GET", "/v1/clock")).body.now) < Date.now() + HOUR_MS / 2);
  await queue.createAll(range(3).map((id) => ({ id })));
  const failing = await until(async () => (await api.send("GET", "/v1/overview")).body.queues[0].failing);
  expect(failing.error).toBe("HTTP 410");
});

test("tasks that were claimed before the store's clock went back hold up no other", async () => {
  const [{ queue, goBack }, target] = [await anHourAhead(), receiver.target(hang)];
  await queue.configure({ target: { url: target.url }, concurrency: 1 });
  await queue.createAll(range(100).map((id) => ({ id })));
  const [first] = await target.received();
  await goBack();
  first.response.end();
  await queue.create({ id: "new" });
  expect((await target.received(2))[1].id).toBe("new");
});

test.each([
  ["pushed", {}],
  ["pulled", { target: null, pull: true }],
])(
  "after the store's clock goes back an hour, %s groups go on with what is due by both clocks",
  async (_, settings) => {
    const [{ api, queue, goBack }, target] = [await anHourAhead(64), receiver.target(hang)];
    await queue.configure({ target: { url: target.url }, concurrency: 1, ...settings });
    await queue.createAll(range(20).map((id) => ({ id, group: `g${id % 2}`, runAt: Date.now() - 60_000 })));
    let done = 0;
    async function finishOne() {
      if (!settings.pull) return (await target.received(++done))[done - 1].response.end();
      await api.report("succeed", { token: (await until(async () => (await queue.take({ wait: "1s" }))[0])).token });
    }
    for (const _ of range(5)) await finishOne();
    await queue.counted({ succeeded: 5 });
    await goBack();
    for (const _ of range(15)) await finishOne();
    await queue.counted({ succeeded: 20 });
  },
);
