import { QUICK_RETRY, refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");
const report = (verb, body) => belfry.api.report(verb, body);
const NOW = { wait: "0s" };

test("a waiting take gets a task when it is due, and the task shows its progress and result as written", async () => {
  const queue = await belfry.pullQueue();
  const taking = queue.send("POST", "/take", { wait: "30s" });
  const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  const { body: task } = await queue.create(
    '{"id":"a","delay":"300ms","tags":["t"],"payload":{"n": 12345678901234567890}}',
    { traceparent },
  );
  const { body, text } = await taking;
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(task.runAt));
  const [{ token, leaseExpiresAt }] = body.items;
  expect(body.items).toMatchObject([
    { id: "a", attempt: 1, runAt: task.runAt, webhookId: task.webhookId, tags: ["t"], traceparent },
  ]);
  expect(text).toContain('"payload":{"n": 12345678901234567890}');
  expect(Date.parse(leaseExpiresAt)).toBeGreaterThanOrEqual(Date.parse(task.runAt) + 30_000);

  const beat = await report("heartbeat", { token, lease: "1h", progress: { percent: 40 } });
  expect(Date.parse(beat.body.leaseExpiresAt)).toBeGreaterThan(Date.parse(leaseExpiresAt) + 3_000_000);
  expect((await queue.get("a")).body).toMatchObject({ state: "running", attempts: 1, progress: { percent: 40 } });
  for (const _ of range(2))
    expect((await report("succeed", `{"token":"${token}","result":[1.10, 1e400]}`)).status).toBe(200);
  expect((await queue.get("a")).text).toMatch(/"state":"succeeded".*"result":\[1\.10, 1e400\]/);
  for (const verb of ["fail", "heartbeat"]) expect((await report(verb, { token })).body.code).toBe("attempt_over");
});

test("takes get each task once, oldest first", async () => {
  const queue = await belfry.pullQueue();
  await queue.createAll(range(20).map((n) => ({ id: n, runAt: Date.now() - 60_000 * (20 - n) })));
  await queue.createAll(range(3000).map((n) => ({ id: 20 + n })));
  expect((await queue.take({ max: 20 })).map(({ id }) => Number(id))).toEqual(range(20));
  const ids = [];
  await Promise.all(
    [1000, 300, 40, 7].map(async (max) => {
      for (let items; items?.length !== 0; ids.push(...items.map(({ id }) => id)))
        items = await queue.take({ max, ...NOW });
    }),
  );
  expect([ids.length, new Set(ids).size]).toEqual([3000, 3000]);
});

test("a take that does not wait finds a task that was created just before", async () => {
  const queue = await belfry.pullQueue();
  for (const id of range(30)) {
    await queue.create({ id });
    expect(await queue.take(NOW)).toMatchObject([{ id: String(id) }]);
  }
});

test("in the middle of a backlog, a take follows a new lease, and finds that its queue is gone", async () => {
  const queue = await belfry.pullQueue();
  await queue.createAll(range(4).map((id) => ({ id })));
  expect(await queue.take()).toMatchObject([{ leaseMs: 30_000 }]);
  await queue.configure({ lease: "1m" }, "PATCH");
  expect(await queue.take({ wait: "0s" })).toMatchObject([{ leaseMs: 60_000 }]);
  await queue.configure({ lease: "1h" }, "PATCH");
  expect(await queue.take()).toMatchObject([{ leaseMs: 3_600_000 }]);
  await queue.send("DELETE", "?force=true");
  expect((await queue.send("POST", "/take", { wait: "100ms" })).body.code).toBe("queue_not_found");
});

test("a take that would wait is refused once its queue pushes, or is gone", async () => {
  const queue = await belfry.pullQueue();
  const refusal = async () => (await queue.send("POST", "/take", { wait: "20s" })).body.code;
  await queue.take({ wait: "0s" });
  await queue.configure({ pull: false }, "PATCH");
  expect(await refusal()).toBe("not_pull");
  await queue.configure({ pull: true }, "PATCH");
  await queue.create({ id: "a" });
  expect(await queue.take()).toMatchObject([{ id: "a" }]);
  await queue.send("DELETE", "?force=true");
  expect(await refusal()).toBe("queue_not_found");
});

test("failures follow the retry policy, and snoozes use no attempt", async () => {
  const queue = await belfry.pullQueue({ retry: { ...QUICK_RETRY, maxAttempts: 2 } });
  await queue.create({ id: "a", body: "text" });
  const attempts = [];
  for (const [verb, more] of [
    ["snooze", { delay: "10ms" }],
    ["fail", { error: "no" }],
    ["snooze", { runAt: 1e12 }],
    ["fail"],
  ]) {
    const [{ token, attempt, body }] = await queue.take();
    attempts.push([attempt, body]);
    for (const _ of range(2)) expect((await report(verb, { token, ...more })).status).toBe(200);
  }
  expect(attempts).toEqual([1, 1, 2, 2].map((attempt) => [attempt, "text"]));
  expect(await queue.reaches("a", "dead")).toMatchObject({ endReason: "exhausted", history: [{ error: "no" }, {}] });
  await queue.redrive("a");
  await report("fail", { token: (await queue.take())[0].token, retry: false });
  expect((await queue.get("a")).body).toMatchObject({ state: "dead", endReason: "refused", attempts: 1 });
});

test("a lapsed lease uses no attempt, and its token counts only until another attempt has started", async () => {
  const queue = await belfry.pullQueue({ lease: "1s" });
  await queue.createAll([{ id: "late" }, { id: "stale" }]);
  const tokens = Object.fromEntries((await queue.take({ max: 2 })).map(({ id, token }) => [id, token]));
  await queue.counted({ scheduled: 2 });
  expect((await report("heartbeat", { token: tokens.late })).body.code).toBe("attempt_over");
  expect((await report("succeed", { token: tokens.late })).status).toBe(200);
  expect(await queue.take({ max: 2, lease: "1h" })).toMatchObject([{ id: "stale", attempt: 1 }]);
  const before = (await queue.get("stale")).body;
  for (const verb of ["succeed", "fail", "heartbeat"])
    expect((await report(verb, { token: tokens.stale })).status).toBe(409);
  expect((await queue.get("stale")).body).toEqual(before);
});

test("a forced cancel and a replacement reach the holder, and the replacement waits for it", async () => {
  const queue = await belfry.pullQueue();
  await queue.create({ id: "a" });
  const [cancelled] = await queue.take();
  expect((await queue.cancel("a")).body.code).toBe("task_running");
  await queue.cancel("a", "?force=true");
  expect((await report("heartbeat", { token: cancelled.token })).body.cancelRequested).toBe(true);
  await report("snooze", { token: cancelled.token, delay: "0s" });
  expect((await queue.get("a")).body.state).toBe("cancelled");

  await queue.create({ id: "b", payload: 1 });
  const [{ token }] = await queue.take();
  await queue.put("b", { payload: 2 });
  expect((await report("heartbeat", { token })).body.cancelRequested).toBe(true);
  expect(await queue.take(NOW)).toEqual([]);
  expect((await report("succeed", { token })).status).toBe(409);
  expect(await queue.take({ wait: "10s" })).toMatchObject([{ id: "b", payload: 2 }]);
});

test("a pause, a concurrency and a rate hold takes back", async () => {
  const queue = await belfry.pullQueue({ concurrency: 3 });
  await queue.send("POST", "/pause");
  await queue.createAll(range(20).map((id) => ({ id })));
  expect(await queue.take({ wait: "100ms" })).toEqual([]);
  const taking = queue.take({ max: 10 });
  await queue.send("POST", "/resume");
  const held = await taking;
  expect([held.length, await queue.take({ wait: "100ms" })]).toEqual([3, []]);
  await until(async () => (await queue.send("GET", "")).body.waitingOn === "concurrency");
  const next = queue.take({ max: 10 });
  await report("succeed", { token: held[0].token });
  expect(await next).toHaveLength(1);

  await queue.configure({ concurrency: null, rate: { limit: 10, per: "1s" } }, "PATCH");
  const startsMs = [];
  while (startsMs.length < 12)
    for (const item of await queue.take({ max: 10 })) startsMs.push(Date.parse(item.leaseExpiresAt));
  expect(startsMs[11] - startsMs[0]).toBeGreaterThanOrEqual(1000);

  const slow = await belfry.pullQueue({ rate: { limit: 1, per: "1h" } });
  await slow.createAll([{}, {}]);
  await slow.take();
  await until(async () => (await slow.send("GET", "")).body.waitingOn === "rate");
});

test("failures open the breaker, snoozes do not, and a probe that succeeds closes it", async () => {
  const queue = await belfry.pullQueue({ breaker: { failures: 2, cooldown: "500ms" }, retry: { delays: ["1h"] } });
  const openedAt = async () => (await queue.send("GET", "")).body.breakerOpenedAt;
  const end = async (verb, more) => report(verb, { token: (await queue.take())[0].token, ...more });
  await queue.createAll(range(20).map((id) => ({ id })));
  for (const _ of range(3)) await end("snooze", { delay: "1h" });
  expect(await openedAt()).toBeUndefined();
  for (const _ of range(2)) await end("fail");
  const atMs = Date.parse(await openedAt());
  const probes = await queue.take({ max: 10 });
  expect([probes.length, Date.now() >= atMs + 500]).toEqual([1, true]);
  await report("succeed", { token: probes[0].token });
  expect(await queue.take({ max: 10 })).toHaveLength(10);
});

test("a group's tasks are taken in turn, and a schedule's occurrences are taken too", async () => {
  const queue = await belfry.pullQueue({ retry: QUICK_RETRY });
  await queue.createAll(range(3).map((id) => ({ id, group: "g" })));
  const seen = [];
  for (const verb of ["fail", "succeed", "succeed", "succeed"]) {
    const items = await queue.take({ max: 10 });
    seen.push(items.map(({ id, group }) => group + id).join());
    await report(verb, { token: items[0].token });
  }
  expect(seen).toEqual(["g0", "g0", "g1", "g2"]);
  await queue.schedule("s", { cron: "* * * * * *", payload: 7 });
  expect(await queue.take()).toMatchObject([{ scheduleId: "s", payload: 7 }]);
});

test("a task that nobody takes expires, and onFailure and onSuccess hear of each end", async () => {
  const [failures, successes] = range(2).map(() => belfry.receiver.target());
  const queue = await belfry.pullQueue({ onFailure: { url: failures.url }, onSuccess: { url: successes.url } });
  const [payload, result] = ["p".repeat(5000), "r".repeat(65_534)];
  await queue.create({ id: "done", payload });
  await report("succeed", { token: (await queue.take())[0].token, result });
  expect(JSON.parse((await successes.received())[0].body)).toMatchObject({
    type: "task.succeeded",
    task: { id: "done", state: "succeeded", payload, result },
  });
  expect((await queue.get("done")).body).toMatchObject({ payloadOmitted: true, result });
  await queue.create({ id: "left", expiresAfter: "100ms" });
  expect(JSON.parse((await failures.received())[0].body).task).toMatchObject({ id: "left", state: "expired" });
});

test("overdue tasks wait on a consumer, and do not count as Belfry's lateness", async () => {
  const queue = await belfry.pullQueue();
  await queue.create({ id: "a", runAt: Date.now() - 3_600_000 });
  expect((await queue.get("a")).body.waitingOn).toBe("consumer");
  const listed = await until(async () =>
    (await belfry.api.send("GET", "/v1/overview")).body.queues.find(({ name }) => name === queue.name),
  );
  expect(listed).toMatchObject({ waitingOn: "consumer", lateMs: 0 });
});

test("a target, a change of `pull` with work left, and a take from elsewhere are refused", async () => {
  const [queue, pushing] = [await belfry.pullQueue(), await belfry.queue()];
  const target = { url: pushing.target.url };
  for (const reply of [
    await queue.create({ target }),
    await queue.schedule("s", { every: "1h", target }),
    await queue.configure({ target }, "PATCH"),
  ])
    expect(refusedFields(reply)).toEqual(["target"]);
  for (const [field, value] of [
    ["max", 1001],
    ["wait", "61s"],
    ["lease", "999ms"],
    ["lease", "13h"],
  ])
    expect(refusedFields(await queue.send("POST", "/take", { [field]: value }))).toEqual([field]);
  expect((await pushing.send("POST", "/take")).body.code).toBe("not_pull");
  expect((await belfry.api.queue("none").send("POST", "/take")).status).toBe(404);

  await Promise.all([queue, pushing].map((one) => one.create({ id: "a", delay: "1h" })));
  expect((await queue.configure({ target })).body.code).toBe("queue_not_empty");
  expect((await pushing.configure({ pull: true })).body.code).toBe("queue_not_empty");
  await queue.cancel("a");
  expect((await queue.configure({ target })).status).toBe(200);
  await queue.create({ id: "b" });
  await queue.reaches("b", "succeeded");
});

test("a bulk cancel counts a replacement that waits for an attempt as running, and has no more", async () => {
  const queue = await belfry.pullQueue();
  await queue.create({ id: "a" });
  await queue.send("POST", "/take", { wait: "30s", lease: "1h" });
  await queue.put("a", { payload: "new" });
  const { body } = await queue.send("POST", "/tasks/cancel", { all: true, limit: 1 });
  expect(body).toEqual({ count: 0, running: 1, hasMore: false });
});
