import { openStore, put } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { take } from "../pull/take.ts";
import { changeQueue } from "../queues/change.ts";
import { askForPermits, watchPermits } from "./permits.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());

let queues = 0;
async function limiter(settings) {
  const name = `q${queues++}`;
  const configure = (next) => changeQueue(store, name, (queue) => ({ ...queue, settings: next }), { creates: true });
  await configure(settings);
  const ask = (holder, more = {}) =>
    askForPermits(store, name, { holder, held: 0, want: 10, oldestMs: 1, unspent: 0, failures: 0, ...more });
  return { name, configure, ask, starts: async (worker, more?) => (await ask(worker, more)).starts };
}

test("workers share a concurrency, and a repeated request takes no more", async () => {
  const { starts } = await limiter({ concurrency: 5 });
  expect([await starts("a", { want: 3 }), await starts("a", { want: 3 }), await starts("b")]).toEqual([3, 3, 2]);
  await starts("a", { held: 1, want: 0 });
  expect(await starts("b", { held: 2 })).toBe(2);
});

test("the permits of a silent worker lapse", async () => {
  const { starts } = await limiter({ concurrency: 5 });
  expect([await starts("a"), await starts("b")]).toEqual([5, 0]);
  await until(async () => (await starts("b")) === 5);
});

test("a slow rate gives one start, takes back an unspent one, and follows a change", async () => {
  const { ask, starts, configure } = await limiter({ rate: { limit: 1, per: "1h" } });
  expect([await starts("a"), await starts("a"), await starts("a", { unspent: 1 }), await starts("a")]).toEqual([
    1, 0, 1, 0,
  ]);
  await configure({ rate: { limit: 1000, per: "1s" } });
  await until(async () => (await starts("a")) > 0);
  await configure({});
  expect(await ask("a")).toBe(false);
});

test("a breaker counts failures in a row over all workers, and only a probe closes it", async () => {
  const { ask, starts, configure } = await limiter({ breaker: { failures: 3, cooldown: "1h" } });
  const beforeMs = Math.floor(store.clock.nowMs()) - 1000;
  expect(await starts("a", { failures: 2 })).toBe(10);
  expect(await starts("b", { successStartedAtMs: beforeMs, failures: 2 })).toBe(10);
  expect(await ask("a", { failures: 1 })).toMatchObject({ starts: 0, isBreakerOpen: true });
  // One began before it opened, and one under a permit from before.
  for (const atMs of [beforeMs, beforeMs + 2000]) expect(await starts("b", { successStartedAtMs: atMs })).toBe(0);
  await configure({ breaker: { failures: 3, cooldown: "2h" } });
  expect([await starts("a"), await starts("b"), await starts("a", { probeUnspent: true })]).toEqual([1, 0, 1]);
  expect(await starts("b", { successStartedAtMs: beforeMs })).toBe(0);
  expect(await ask("a", { successStartedAtMs: beforeMs + 60_000 })).toMatchObject({ starts: 10, isBreakerOpen: false });
});

test("a breaker that closes wakes the other workers", async () => {
  const [heard, stop] = [[], new AbortController()];
  const watching = watchPermits(store, "b", (queue) => heard.push(queue), stop.signal);
  onTestFinished(() => stop.abort() ?? watching);
  await until(async () => (await limiter({})) && heard.length > 0);
  const { name, ask, starts } = await limiter({ breaker: { failures: 1, cooldown: "100ms" } });
  await until(() => heard.includes(name));
  await ask("a", { failures: 1 });
  await until(() => starts("a"));
  await ask("a", { successStartedAtMs: Math.ceil(store.clock.nowMs()) + 1000 });
  await until(() => heard.filter((queue) => queue === name).length === 2);
});

test("a rate's starts are a margin further apart than it says, and a late request puts off the next", async () => {
  const { ask } = await limiter({ rate: { limit: 1, per: "5s" } });
  const beforeMs = store.clock.nowMs();
  expect(await ask("a")).toMatchObject({ starts: 1, waitMs: 5100 });
  const { starts, waitMs } = await ask("a", { late: { requests: 1, ms: 400 } });
  expect(starts).toBe(0);
  expect(waitMs).toBeGreaterThan(5490 - (store.clock.nowMs() - beforeMs) - 50);
  expect(await (await limiter({ rate: { limit: 2, per: "1s" } })).ask("a")).toMatchObject({ starts: 1, waitMs: 535 });
});

test("a holder that thaws after its permits have passed to another takes nothing with them", async () => {
  const { name, ask } = await limiter({ pull: true, concurrency: 5 });
  const shard = { queue: name, partition: 0 };
  for (const n of range(10)) await put(store, shard, `t${n}`);
  const request = { priority: 3, count: 5, dueByMs: Date.now(), maxBytes: 1e6, token: "token001", leaseMs: 60_000 };
  const takeWith = ({ permit }) => take(store, shard, { ...request, permit, queueVersion: permit.version });

  const frozen = await ask("frozen");
  const other = await until(async () => ((grant) => grant.usable === 5 && grant)(await ask("other")));
  expect([frozen.usable, (await takeWith(other)).tasks.length]).toEqual([5, 5]);
  expect([await takeWith(frozen), (await ask("frozen", { countsOpen: true })).starts]).toEqual(["needs-permits", 0]);
});

test("a permit is good on a node whose clock is an hour ahead, once that node has refused one", async () => {
  const { name, ask } = await limiter({ pull: true, concurrency: 5 });
  const shard = { queue: name, partition: 0 };
  await put(store, shard, "a");
  const { permit } = await ask("a");
  const request = { priority: 3, count: 1, dueByMs: Date.now(), maxBytes: 1e6, token: "token001", leaseMs: 60_000 };
  const takeOne = () =>
    take(store, shard, {
      ...request,
      queueVersion: permit.version,
      permit: { ...permit, untilMs: performance.now() + 60_000 },
    });
  store.clock.notePartition(0, Date.now() - 3_600_000);
  expect([await takeOne(), (await takeOne()).tasks.length]).toEqual(["needs-permits", 1]);
});

test("a start that is given back does not free one that another holder has got ahead", async () => {
  const { ask } = await limiter({ rate: { limit: 10, per: "1s" } });
  await ask("a", { want: 1 });
  const beforeMs = performance.now();
  const ofB = await ask("b", { want: 9, aheadMs: 900 });
  const { starts, firstInMs } = await ask("a", { want: 1, unspent: 1, aheadMs: 2000 });
  const passedMs = performance.now() - beforeMs;
  expect([starts, firstInMs + passedMs + 2 > ofB.firstInMs + ofB.starts * ofB.intervalMs]).toEqual([1, true]);
});

test("a holder that is held up for a moment keeps its place before a less urgent one", async () => {
  const { ask } = await limiter({ rate: { limit: 1, per: "1h" } });
  await ask("urgent", { priority: 1 });
  const firstAfter = async (keepsPlace) => {
    await ask("urgent", { priority: 1, want: 0, keepsPlace });
    return (await ask("other", { priority: 5 })).waitingPriority;
  };
  expect([await firstAfter(true), await firstAfter(false)]).toEqual([1, undefined]);
});

test.each([{ rate: { limit: 1, per: "1h" } }, { breaker: { failures: 1, cooldown: "1h" } }])(
  "a start that is given back goes to a holder with a more urgent task: %j",
  async (settings) => {
    const { starts } = await limiter(settings);
    await starts("a", { want: 1, priority: 1, failures: 1 });
    expect(await starts("b", { want: 1, priority: 2 })).toBe(0);
    // Longer than a start is left to others in any case.
    const fromMs = performance.now();
    await until(() => performance.now() > fromMs + 30);
    expect(await starts("a", { want: 1, priority: 3, unspent: 1, probeUnspent: true })).toBe(0);
    expect(await starts("b", { want: 1, priority: 2 })).toBe(1);
  },
);

test("a start that is given back does not free one that another holder has used", async () => {
  const { starts, configure } = await limiter({ rate: { limit: 100, per: "1s" } });
  await starts("a", { want: 1 });
  await until(() => starts("b", { want: 1 }));
  await configure({ rate: { limit: 1, per: "1h" } });
  expect(await starts("a", { want: 1, unspent: 1 })).toBe(0);
});

test("a holder that is far away gets a rate's starts ahead, each with its time", async () => {
  const { ask } = await limiter({ rate: { limit: 10, per: "1s" } });
  expect(await ask("a", { aheadMs: 250 })).toMatchObject({ starts: 3, firstInMs: 0, intervalMs: 107, waitMs: 71 });
});

test("of two holders whose oldest tasks are a fraction of a millisecond apart, one gets a free permit", async () => {
  const { starts } = await limiter({ concurrency: 1 });
  const [a, b] = [{ oldestMs: 1_893_456_000_513.33 }, { oldestMs: 1_893_456_000_513.34 }];
  expect([await starts("c", { want: 1 }), await starts("a", a), await starts("b", b)]).toEqual([1, 0, 0]);
  await starts("c", { want: 0 });
  expect((await starts("b", b)) + (await starts("a", a))).toBe(1);
});

test("spare permits count as their holder's, and there are none while another holder waits", async () => {
  const { ask } = await limiter({ concurrency: 33 });
  expect(await ask("a", { want: 1 })).toMatchObject({ starts: 1, spare: 4, quota: 5 });
  expect(await ask("b", { want: 40, oldestMs: 2 })).toMatchObject({ starts: 28, spare: 0 });
  await ask("b", { want: 40, oldestMs: 2 });
  expect(await ask("a", { want: 1 })).toMatchObject({ starts: 1, spare: 0, quota: 1 });
});

test.each([{ rate: { limit: 100, per: "1s" } }, { breaker: { failures: 5, cooldown: "1s" } }, { lease: "1m" }])(
  "with %j, each start is asked for",
  async (settings) => {
    const { ask } = await limiter({ concurrency: 100, ...settings });
    expect(await ask("a", { want: 1 })).toMatchObject({ starts: 1, spare: 0 });
  },
);
