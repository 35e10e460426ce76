import { command } from "@belfry/tests/command";
import { MODES, useBelfry } from "@belfry/tests/fixture";
import { sumOfMetric } from "@belfry/tests/metrics";
import { newNamespace } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { ownBelfry } from "./own-belfry.ts";

const overviewOf = async (api) => (await api.send("GET", "/v1/overview")).body;

describe.each(MODES)("in %s", (mode) => {
  const belfry = useBelfry(mode, {}, ["api", "poller", "worker"]);
  const run = (...args) => command(args, { BELFRY_URL: belfry.api.url });

  test("the pause of everything holds every kind of work, also in new queues, and the resume lets all go", async () => {
    const [plain, limited, own] = [
      await belfry.queue(),
      await belfry.queue(undefined, { concurrency: 2 }),
      await belfry.queue(),
    ];
    const callback = belfry.receiver.target();
    const pulled = await belfry.pullQueue({ onSuccess: { url: callback.url } });
    await pulled.create({ id: "held" });
    const [{ token }] = await pulled.take();
    await own.send("POST", "/pause");
    expect((await run("pause", "orders")).exit).toBe(2);
    expect((await run("pause")).exit).toBe(0);

    const pushed = [plain, limited, await belfry.queue()];
    const tasks = range(20).map((id) => ({ id, group: id % 2 ? "g" : undefined }));
    for (const queue of [...pushed, own, pulled]) await queue.createAll(tasks);
    await belfry.api.report("succeed", { token });
    expect(await pulled.take({ wait: "100ms" })).toEqual([]);
    const taking = pulled.take();
    // With the notice of the success.
    await until(async () => (await overviewOf(belfry.api)).held === 5 * tasks.length + 1);
    expect((await plain.get(0)).body.waitingOn).toBe("paused");
    expect([(await overviewOf(belfry.api)).paused, await sumOfMetric([belfry.services[0]], "belfry_paused")]).toEqual([
      true,
      1,
    ]);
    expect([...pushed.map(({ target }) => target), callback].flatMap(({ deliveries }) => deliveries)).toEqual([]);

    await run("resume");
    for (const queue of pushed) await queue.counted({ succeeded: tasks.length });
    expect([(await taking).length, (await callback.received()).length, own.target.deliveries]).toEqual([1, 1, []]);
  });

  test("a group that is busy stops with the attempt in progress", async () => {
    let finish;
    const held = new Promise((resolve) => {
      finish = () => resolve(200);
    });
    const queue = await belfry.queue(() => held);
    await queue.createAll(range(5).map((id) => ({ id, group: "g" })));
    await queue.target.received();
    await belfry.api.send("POST", "/v1/pause");
    finish();
    await queue.counted({ succeeded: 1, scheduled: 4 });
    expect(queue.target.deliveries).toHaveLength(1);
    await belfry.api.send("POST", "/v1/resume");
    await queue.counted({ succeeded: 5 });
  });

  test("no attempt starts after the answer, in the middle of a stream of tasks", async () => {
    const queue = await belfry.queue();
    const fromMs = Date.now() + 500;
    await queue.createAll(range(1000).map((n) => ({ runAt: fromMs + 3 * n })));
    await queue.target.received(100);
    await belfry.api.send("POST", "/v1/pause");
    const pausedAtMs = Date.now();
    await until(() => Date.now() > fromMs + 3000);
    const resumedAtMs = Date.now();
    await belfry.api.send("POST", "/v1/resume");
    await queue.counted({ succeeded: 1000 });
    const startsMs = (await queue.list("limit=1000")).map(({ history }) => Date.parse(history[0].startedAt));
    expect(startsMs.filter((atMs) => atMs > pausedAtMs && atMs < resumedAtMs - 1)).toEqual([]);
    expect(queue.target.deliveries).toHaveLength(1000);
  });
});

test("each value of BELFRY_START_PAUSED pauses once", async () => {
  const BELFRY_NAMESPACE = newNamespace();
  async function startsPaused(BELFRY_START_PAUSED, resumes = true) {
    const { api, stop } = await ownBelfry({ BELFRY_NAMESPACE, BELFRY_START_PAUSED });
    const { paused } = await overviewOf(api);
    if (resumes) await api.send("POST", "/v1/resume");
    await stop();
    return paused;
  }
  const starts = [["false"], ["true", false], [""], ["true"], ["2031-03-04"]];
  const seen = [];
  for (const start of starts) seen.push(await startsPaused(...start));
  expect(seen).toEqual([false, true, true, false, true]);
});

test("on format 1 only the start pauses, each queue by itself, and the resume spares one that was paused before", async () => {
  const [BELFRY_NAMESPACE, redis, receiver] = [
    newNamespace(),
    new Redis(inject("servers").BELFRY_REDIS_URL),
    await startReceiver(),
  ];
  onTestFinished(() => [redis.disconnect(), receiver.close()]);
  await redis.set(`${BELFRY_NAMESPACE}:{meta}:format`, '{"version":1,"partitions":64}');
  const before = await ownBelfry({ BELFRY_NAMESPACE });
  for (const name of ["a", "b"]) await before.api.queue(name).configure({ target: { url: receiver.target().url } });
  await before.api.queue("b").send("POST", "/pause");
  expect((await before.api.send("POST", "/v1/pause")).body.code).toBe("upgrade_needed");
  await before.stop();

  const { api } = await ownBelfry({ BELFRY_NAMESPACE, BELFRY_START_PAUSED: "true" });
  const pauses = async () => (await api.pages("/v1/queues?")).map(({ paused }) => paused);
  expect(await pauses()).toEqual([true, true]);
  await api.queue("a").create({ id: "t" });
  await api.send("POST", "/v1/resume");
  expect(await pauses()).toEqual([false, true]);
  await api.queue("a").reaches("t", "succeeded");
});
