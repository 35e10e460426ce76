import { DEFAULT_RETENTION, durationMs } from "@belfry/shared/model";
import { useShard } from "@belfry/tests/shard";
import { draft, FUTURE, members, put } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { decodeNoticed } from "../../runtime/record.ts";
import { shardScript } from "../../runtime/script.ts";
import { changeQueue } from "../queues/change.ts";
import { cancelTasks } from "../tasks/change.ts";
import { createTasks } from "../tasks/create.ts";
import { readTask } from "../tasks/read.ts";
import { readTimers } from "../upkeep/timers.ts";
import { requeue, trim } from "../upkeep/upkeep.ts";
import { claim, releaseClaims } from "./claim.ts";
import { finish, heartbeat } from "./finish.ts";
import { start } from "./start.ts";

const { store, shard } = await useShard();

const read = (id) => readTask(store, { queue: shard.queue, id });
const timerOf = async (name) => (await readTimers(store, 0, 1000)).find((timer) => timer.name === name)?.atMs;
const ended = (verdict, n = 1) => ({
  verdict,
  attempt: { startedAtMs: n, durationMs: 1, status: 500, error: "HTTP 500" },
});
const refTo = (task) => ({ id: task.id, version: task.version, dueAtMs: task.dueAtMs });
const kinds = ({ starts }) => starts.map(({ kind }) => kind);

test("two pollers that claim at once never take the same task", async () => {
  await createTasks(
    store,
    shard,
    range(20).map((n) => draft(`t${n}`)),
  );
  const claims = await Promise.all([claim(store, shard), claim(store, shard)]);
  expect(claims.flatMap(({ refs }) => refs.map(({ id }) => id)).sort()).toEqual(
    range(20)
      .map((n) => `t${n}`)
      .sort(),
  );
});

test("a backlog waits in due order behind the window, which refills as workers start", async () => {
  await createTasks(
    store,
    shard,
    range(200).map((n) => draft(`t${n}`, { when: { runAtMs: Date.UTC(2020, 0, 1) + n } })),
  );
  const first = (await claim(store, shard)).refs;
  expect(first.map(({ id }) => id)).toEqual(range(32).map((n) => `t${n}`));
  expect(await members(store, shard, "due")).toHaveLength(168);

  const { nowMs } = (await start(store, shard, first, "token001")).facts;
  expect(await timerOf(shard.queue)).toBeLessThanOrEqual(nowMs);
  expect((await claim(store, shard)).refs[0].id).toBe("t32");
});

test("a claim that nobody starts is published again with the same version, even among newer backdated tasks", async () => {
  await put(store, shard, "lost", { when: { delayMs: 0 } });
  const [lost] = (await claim(store, shard)).refs;
  let n = 0;
  const again = await until(async () => {
    await put(store, shard, `old${n++}`);
    const { refs } = await claim(store, shard);
    await start(
      store,
      shard,
      refs.filter(({ id }) => id !== "lost"),
      "token001",
    );
    return refs.find(({ id }) => id === "lost");
  });
  expect(again).toEqual(lost);
});

test("released claims ask the poller to publish them again, once", async () => {
  await put(store, shard, "a");
  const { refs } = await claim(store, shard);
  await releaseClaims(store, shard);
  expect(await timerOf(`${shard.queue}:republish`)).toBeLessThan(store.clock.nowMs() + 1000);
  expect((await claim(store, shard, { republish: true })).refs).toEqual(refs);
  expect(await timerOf(`${shard.queue}:republish`)).toBeUndefined();
});

test("a cancelled task whose ref is already out never starts", async () => {
  await put(store, shard, "a");
  const { refs } = await claim(store, shard);
  await cancelTasks(store, shard, [{ id: "a" }]);
  expect(kinds(await start(store, shard, refs, "token001"))).toEqual(["dropped"]);
});

test("a late heartbeat cannot revive a replaced attempt once the task is cancelled", async () => {
  await start(store, shard, [refTo((await put(store, shard, "a")).task)], "token001", { leaseMs: -1 });
  await put(store, shard, "a", { replaces: true, payload: "2" });
  expect((await cancelTasks(store, shard, [{ id: "a" }]))[0].outcome).toBe("cancelled");
  expect(await heartbeat(store, shard, [{ id: "a", token: "token001" }])).toEqual(["lost"]);
});

test("a task that takes the place of an expired replacement leaves nothing behind when it is cancelled", async () => {
  await start(store, shard, [refTo((await put(store, shard, "a")).task)], "token001", { leaseMs: -1 });
  const { task } = await put(store, shard, "a", { replaces: true, spec: { expiresAfter: "1s" } });
  await start(store, shard, [refTo(task)], "token002");
  expect((await read("a")).state).toBe("expired");
  await put(store, shard, "a", { replaces: true });
  await cancelTasks(store, shard, [{ id: "a" }]);
  expect(await members(store, shard, "due")).toEqual([]);
});

test("an early start is told how long to wait, whatever its ref claims", async () => {
  const { task } = await put(store, shard, "a", { when: FUTURE });
  const { starts, facts } = await start(store, shard, [{ ...refTo(task), dueAtMs: 0 }], "token001");
  expect(starts).toEqual([{ kind: "early", waitMs: FUTURE.runAtMs - facts.nowMs }]);
});

test("a start repeats its answer for the same token, and starts a task once for any other", async () => {
  const ref = refTo((await put(store, shard, "a")).task);
  expect(kinds(await start(store, shard, [ref, ref], "token001"))).toEqual(["started", "dropped"]);
  expect(kinds(await start(store, shard, [ref], "token001"))).toEqual(["started"]);
  expect(kinds(await start(store, shard, [ref], "token002"))).toEqual(["dropped"]);
});

test("a start hands back a bounded amount of payload, and asks for the rest to be sent again", async () => {
  const payload = `"${"x".repeat(250_000)}"`;
  const created = await createTasks(
    store,
    shard,
    range(8).map((n) => draft(`t${n}`, { payload })),
  );
  const { starts } = await start(
    store,
    shard,
    created.map(({ task }) => refTo(task)),
    "token001",
  );
  expect(starts.slice(0, 5).map(({ task }) => String(task.payload) === payload)).toEqual(range(5).map(() => true));
  expect(starts.slice(5)).toEqual(range(3).map(() => ({ kind: "early", waitMs: 0 })));
});

test("a repeated finish counts once, and history keeps the last ten attempts", async () => {
  const ref = refTo((await put(store, shard, "a")).task);
  for (const n of range(12)) {
    const token = String(n).padStart(8, "t");
    await until(async () => kinds(await start(store, shard, [ref], token))[0] === "started");
    const result = { id: "a", token, ended: ended({ kind: "retry", waitMs: 0 }, n) };
    expect((await finish(store, shard, [result, result])).finished).toEqual([
      { outcome: "recorded" },
      { outcome: "recorded" },
    ]);
  }
  const task = await read("a");
  expect(task.attemptsEnded).toBe(12);
  expect(task.history.map(({ startedAtMs }) => startedAtMs)).toEqual(range(10).map((n) => n + 2));
});

test("a task that keeps killing its worker uses no attempts, is scattered, and at last ends dead", async () => {
  const ref = refTo((await put(store, shard, "a")).task);
  const key = store.keys.ofShard(shard, "records");
  for (const n of range(10)) {
    expect(await read("a")).toMatchObject({ state: "scheduled", attemptsEnded: 0 });
    // Brings the due time, which follows the 22 bytes of the record's head, back to the past.
    const record = await store.redis.command(key, "hget", key, "a");
    if (n > 0) {
      expect(record.readUIntBE(22, 6) > ref.dueAtMs).toBe(n > 2);
      record.writeUIntBE(ref.dueAtMs, 22, 6);
      await store.redis.command(key, "hset", key, "a", record);
    }
    expect(kinds(await start(store, shard, [ref], String(n).padStart(8, "t"), { leaseMs: -1 }))).toEqual(["started"]);
    expect(await requeue(store, shard, { deadLetterTopic: true })).toEqual(["a"]);
  }
  expect(await read("a")).toMatchObject({ state: "dead", endReason: "interrupted" });
  expect(await members(store, { ...shard, queue: `${shard.queue}:notices` }, "due")).toHaveLength(1);
});

test("lapsed leases wait for the time that the poller gives", async () => {
  await start(store, shard, [refTo((await put(store, shard, "a")).task)], "token001", { leaseMs: -1 });
  expect((await claim(store, shard, { tidyInMs: 60_000 })).needsRequeue).toBe(false);
  expect((await claim(store, shard)).needsRequeue).toBe(true);
});

test("a death writes its notices with the whole task, and a notice's death writes none", async () => {
  await changeQueue(store, shard.queue, (queue) => ({ ...queue, settings: { onFailure: { url: "http://x" } } }), {
    creates: true,
  });
  const payload = `"${"x".repeat(5000)}"`;
  await start(store, shard, [refTo((await put(store, shard, "a:b", { payload })).task)], "token001");
  const death = ended({ kind: "dead", reason: "refused" });
  await finish(store, shard, [{ id: "a:b", token: "token001", ended: death }], { deadLetterTopic: true });

  const notices = { ...shard, queue: `${shard.queue}:notices` };
  const tasks = (await start(store, notices, (await claim(store, notices)).refs, "token002")).starts.map(
    ({ task }) => task,
  );
  expect(tasks.map(({ spec }) => spec.notice).sort()).toEqual(["onFailure", "topic"]);
  expect(new Set(tasks.map(({ webhookId }) => webhookId)).size).toBe(2);
  for (const notice of tasks) expect(decodeNoticed(notice)).toEqual(await read("a:b"));

  await finish(
    store,
    notices,
    tasks.map(({ id }) => ({ id, token: "token002", ended: death })),
    { deadLetterTopic: true },
  );
  expect([await members(store, notices, "records"), await members(store, notices, "due")]).toEqual([[], []]);
});

test("a window of an odd size stays whole when it is halved", async () => {
  const copy = (settings) => shardScript("copy")(store, shard, settings, [JSON.stringify(settings)]);
  await copy({ version: 1, bundle: { max: 75 } });
  await Promise.all(range(80).map((n) => put(store, shard, `t${n}`)));
  expect((await claim(store, shard)).refs).toHaveLength(75);
  await copy({ version: 2 });
  expect((await claim(store, shard, { republish: true })).refs).toHaveLength(37);
});

test("one script copies about a megabyte into notices, and leaves the other tasks for the next", async () => {
  const settings = { onFailure: { url: "http://x" }, expiresAfter: "1s" };
  await changeQueue(store, shard.queue, (queue) => ({ ...queue, settings }), { creates: true });
  const refs = [];
  for (const n of range(8)) refs.push(refTo((await put(store, shard, `t${n}`, { payload: "1".repeat(262_144) })).task));
  for (const expired of [4, 8]) {
    await start(store, shard, refs, "token001");
    expect(await members(store, shard, "expired")).toHaveLength(expired);
    expect(await members(store, { ...shard, queue: `${shard.queue}:notices` }, "due")).toHaveLength(expired);
  }
});

test("finished tasks are kept for the default retention, and an empty shard has no timer", async () => {
  await put(store, shard, "a", { tags: ["t"] });
  const [{ task }] = await cancelTasks(store, shard, [{ id: "a", wantsTask: true }]);
  await claim(store, shard);
  expect(await timerOf(shard.queue)).toBe(Math.ceil((task.finishedAtMs + durationMs(DEFAULT_RETENTION)) / 1000) * 1000);
  expect(await trim(store, shard, {})).toBe(0);
  expect(await trim(store, shard, { earlyAfterMs: 60_000 })).toBe(0);
  expect(await trim(store, shard, { earlyAfterMs: 0 })).toBe(1);
  expect([await timerOf(shard.queue), await members(store, shard, "tags")]).toEqual([undefined, []]);
});

test("the largest batch, with the most tags, is stored whole", async () => {
  const tags = range(8).map((n) => `tag${n}`);
  await createTasks(
    store,
    shard,
    range(256).map((n) => draft(`t${n}`, { tags, payload: "1".repeat(2000) })),
  );
  expect(await members(store, shard, "tags")).toHaveLength(2048);
  expect(await members(store, shard, "records")).toHaveLength(512);
});

test("tasks are claimed at moments that all shards share, unless theirs has passed", async () => {
  const secondMs = 1000 * Math.ceil(Date.now() / 1000 + 3600);
  for (const [afterMs, claimAtMs] of [
    [799, secondMs],
    [300, secondMs],
    [299, secondMs - 500],
  ]) {
    await put(store, shard, `t${afterMs}`, { when: { runAtMs: secondMs + afterMs } });
    expect(await timerOf(shard.queue)).toBe(claimAtMs);
  }
  const { task } = await put(store, shard, "soon", { when: { delayMs: 300 } });
  expect(await timerOf(shard.queue)).toBe(task.dueAtMs - 300);
});

test("a task that comes due before the claims which fill a window does not wait for them", async () => {
  await createTasks(
    store,
    shard,
    range(40).map((n) => draft(`later${n}`, { when: { delayMs: 800 } })),
  );
  await claim(store, shard);
  const { task } = await put(store, shard, "sooner", { when: { delayMs: 400 } });
  // Only a machine that stalls finds it due already.
  const isClaimed = (await claim(store, shard)).refs.some(({ id }) => id === "sooner");
  expect(isClaimed || (await timerOf(shard.queue)) <= task.dueAtMs).toBe(true);
});
