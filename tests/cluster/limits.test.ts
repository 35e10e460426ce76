import { command } from "@belfry/tests/command";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { sumOfMetric } from "@belfry/tests/metrics";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

// Limits and pauses, which separate processes must keep together.
const belfry = useBelfry("cluster");

const run = (...args) => command(args, { BELFRY_URL: belfry.api.url });
const overviewOf = async (api) => (await api.send("GET", "/v1/overview")).body;
const tasks = (count, more = {}) => range(count).map((n) => ({ id: `t${n}`, ...more }));
const attemptsOf = async (queue) => (await queue.list("limit=1000")).flatMap(({ history = [] }) => history);

test("a concurrency is reached and never passed, and follows a change while the backlog drains", async () => {
  const open = new Set();
  let most = 0;
  const queue = await belfry.queue(
    ({ response }) => {
      most = Math.max(most, open.add(response).size);
    },
    { concurrency: 3 },
  );
  async function answerAt(level, count) {
    for (const _ of range(count)) {
      await until(() => open.size >= level);
      const [first] = open;
      open.delete(first);
      first.end();
    }
  }
  await queue.createAll(tasks(200));
  await answerAt(3, 30);
  await queue.waitsOn("concurrency");
  expect(most).toBe(3);
  await queue.configure({ concurrency: 7 }, "PATCH");
  await answerAt(7, 30);
  expect(most).toBe(7);
  queue.target.answer = () => 200;
  await queue.configure({ concurrency: null }, "PATCH");
  for (const response of open) response.end();
  await queue.counted({ succeeded: 200 });
  expect(queue.target.deliveries).toHaveLength(200);
});

test("a rate is not beaten, whichever worker has the tasks, and cancelled ones use none of it", async () => {
  const queue = await belfry.queue(undefined, { rate: { limit: 100, per: "1s" } });
  await queue.createAll(tasks(200));
  await queue.counted({ succeeded: 200 });
  const starts = (await attemptsOf(queue)).map(({ startedAt }) => Date.parse(startedAt));
  // 199 intervals, less what a fast rate may catch up on.
  expect(Math.max(...starts) - Math.min(...starts)).toBeGreaterThan(1990 - 50 - 250);
  await queue.configure({ rate: { limit: 1, per: "1h" } }, "PATCH");
  await queue.createAll(range(20).map((n) => ({ id: `late${n}` })));
  await queue.waitsOn("rate");
  await queue.send("POST", "/tasks/cancel", { all: true });
  await queue.create({ id: "last" });
  await queue.configure({ rate: { limit: 1, per: "2s" } }, "PATCH");
  await queue.reaches("last", "succeeded");
});

test("an open breaker sends only probes, and the queue drains when one succeeds", async () => {
  const queue = await belfry.queue(() => 500, {
    retry: { ...QUICK_RETRY, maxAttempts: 1000 },
    breaker: { failures: 3, cooldown: "1h" },
  });
  await queue.create({ id: "first" });
  await queue.waitsOn("breaker");
  const spent = (await queue.reaches("first", "scheduled")).attempts;
  await queue.createAll(tasks(100));
  await belfry.aTurnPasses();
  expect((await queue.get("t0")).body).toMatchObject({ waitingOn: "breaker", attempts: 0 });
  expect(queue.target.deliveries).toHaveLength(spent);

  await queue.configure({ breaker: { failures: 3, cooldown: "300ms" } }, "PATCH");
  const probes = (await queue.target.received(spent + 4)).slice(spent, spent + 4);
  expect(probes[3].atMs - probes[0].atMs).toBeGreaterThan(300);
  queue.target.answer = () => 200;
  await queue.counted({ succeeded: 101 });
  expect((await queue.send("GET", "")).body.breakerOpenedAt).toBeUndefined();
});

test("no attempt starts after the answer to a pause, and settings leave a pause alone", async () => {
  const queue = await belfry.queue();
  await queue.createAll(range(1500).map((n) => ({ id: `t${n}`, delay: `${n}ms` })));
  await queue.target.received(100);
  expect((await queue.send("POST", "/pause")).body.paused).toBe(true);
  const { body: late } = await queue.create({ id: "late" });
  expect(late.waitingOn).toBe("paused");
  const { body: read } = await queue.send("GET", "");
  expect((await queue.configure({ ...read, paused: false })).body.paused).toBe(true);
  await until(async () =>
    ((counts) => counts.overdue === counts.scheduled && counts.running === 0)(await queue.counts()),
  );
  await belfry.aTurnPasses();
  expect((await attemptsOf(queue)).filter(({ startedAt }) => startedAt > late.createdAt)).toEqual([]);
  expect((await queue.get("late")).body).toMatchObject({ waitingOn: "paused", attempts: 0 });
  await queue.send("POST", "/resume");
  await queue.counted({ succeeded: 1501 });
  expect(queue.target.deliveries).toHaveLength(1501);
});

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

test("nor does any after the answer to the pause of everything, in the middle of a stream of tasks", async () => {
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
