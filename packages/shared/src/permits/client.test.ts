import { setImmediate as nextTurn } from "node:timers/promises";
import { createLog } from "@belfry/shared/platform";
import { askForPermits, changeQueue, LEASE_MS } from "@belfry/shared/store";
import { openStore } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import fc from "fast-check";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { startProxy } from "../../../../tests/faults/proxy.ts";
import { PermitClient } from "./client.ts";

const URL_OF_REDIS = inject("servers").BELFRY_REDIS_URL;
const store = await openStore(URL_OF_REDIS);
const stopped = new AbortController();
afterAll(() => [stopped.abort(), store.redis.close()]);

let queues = 0;
async function queueWith(settings) {
  const name = `q${queues++}`;
  await changeQueue(store, name, (queue) => ({ ...queue, settings }), { creates: true });
  return name;
}

/** All that a worker is to its client: tasks that wait, starts that the store has not answered, and attempts. */
class Holder {
  waiting = 0;
  starting = [];
  running = 0;
  begun = 0;

  constructor(queue, name, onStore = store) {
    const context = { store: onStore, holder: name, leaseMs: LEASE_MS, log: createLog("tests", "silent") };
    const demand = () => ({ busy: this.busy, startable: this.waiting, priority: 3, oldestMs: 1, hasWork: true });
    this.client = new PermitClient(queue, context, { demand, onReady: () => undefined });
    const ended = new AbortController();
    this.stop = () => ended.abort() ?? running;
    const running = this.client.run(AbortSignal.any([stopped.signal, ended.signal]));
  }

  get busy() {
    return this.running + this.starting.reduce((sum, { starts }) => sum + starts.length, 0);
  }

  offer(count) {
    this.waiting += count;
  }

  drop() {
    this.waiting = 0;
  }

  take() {
    const count = Math.min(this.client.ready, this.waiting);
    if (count > 0) this.starting.push(this.client.take(count));
    this.waiting -= count;
  }

  /** `stale` of the oldest start's refs become no attempt. */
  answer(stale = 0) {
    const permits = this.starting.shift();
    const begun = Math.max(0, (permits?.starts.length ?? 0) - stale);
    [this.running, this.begun] = [this.running + begun, this.begun + begun];
    if (permits) this.client.noteStart(permits, begun, false);
  }

  end(count) {
    this.running = Math.max(0, this.running - count);
  }
}

const step = fc.record({
  holder: fc.nat(2),
  action: fc.constantFrom("offer", "offer", "take", "take", "take", "answer", "answer", "end", "end", "drop"),
  count: fc.nat(4),
  // Otherwise a call to the limiter may be on its way during the next step.
  waits: fc.boolean(),
});

test("under any order of events, holders keep to a concurrency, use it up, and give all of it back", async () => {
  let mostBusy = 0;
  async function play(steps) {
    const queue = await queueWith({ concurrency: 5 });
    const holders = range(3).map((n) => new Holder(queue, `h${n}`));
    const total = (field) => holders.reduce((sum, holder) => sum + holder[field], 0);
    async function act({ holder, action, count, waits }) {
      const { client } = holders[holder];
      holders[holder][action](count);
      if (waits) await client.catchUp();
      else await nextTurn(client.lookAgain());
      expect(total("busy") + holders.reduce((sum, one) => sum + one.client.ready, 0)).toBeLessThanOrEqual(5);
      mostBusy = Math.max(mostBusy, total("busy"));
    }
    for (const one of steps) await act(one);

    for (let round = 0; total("waiting") + total("busy") > 0; round++) {
      expect(round, "no task is left waiting").toBeLessThan(500);
      holders[round % 3].client.wake();
      for (const action of ["take", "answer", "end"])
        await act({ holder: round % 3, action, count: action === "end" ? 9 : 0, waits: true });
    }
    for (const { client } of holders) await client.catchUp().then(() => client.wake() ?? client.catchUp());
    expect((await askForPermits(store, queue, { holder: "last", held: 0, want: 9, oldestMs: 0 })).starts).toBe(5);
    await Promise.all(holders.map(({ stop }) => stop()));
  }
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 80 }), play), { seed: 3, numRuns: 25 });
  expect(mostBusy).toBe(5);
});

test.each([
  ["its refs are dropped", {}, (holder) => holder.drop()],
  ["its refs are stale", {}, (holder) => [holder.take(), holder.answer(1)]],
  ["open attempts have used up the concurrency meanwhile", { concurrency: 1, lease: "1m" }, undefined],
])("a rate's start is given back when %s", async (_, settings, waste) => {
  const queue = await queueWith({ rate: { limit: 1, per: "1h" }, ...settings });
  const openCounts = store.keys.ofPartition(0, "open_counts");
  if (!waste) await store.redis.command(openCounts, "zadd", openCounts, 1, queue);
  const holder = new Holder(queue, "wasteful");
  holder.offer(1);
  await holder.client.catchUp();
  expect([holder.client.grant.starts, holder.client.ready]).toEqual([1, waste ? 1 : 0]);
  waste?.(holder);
  await holder.client.catchUp();
  await holder.stop();
  expect((await askForPermits(store, queue, { holder: "other", held: 0, want: 1, oldestMs: 0 })).starts).toBe(1);
});

test("under a rate, a start that the store is slow to answer holds back the next", async () => {
  const holder = new Holder(await queueWith({ rate: { limit: 1000, per: "1s" } }), "held up");
  holder.offer(1);
  await until(() => holder.client.catchUp().then(() => holder.client.ready));
  holder.take();
  await until(() => performance.now() > holder.starting[0].starts[0].fromMs + 0.7 * LEASE_MS);
  holder.offer(100);
  await holder.client.catchUp();
  expect(holder.client.ready).toBe(0);
  holder.answer();
  await until(() => holder.client.ready > 0);
  await holder.stop();
});

test("with Redis far away, a rate's starts do not wait for the answer to the one before", async () => {
  const link = await startProxy(Number(new URL(URL_OF_REDIS).port), 100);
  const far = await openStore(`redis://127.0.0.1:${link.port}`, { namespace: store.keys.namespace });
  onTestFinished(() => [far.redis.close(), link.close()]);
  const holder = new Holder(await queueWith({ rate: { limit: 10, per: "1s" } }), "far", far);
  holder.offer(1000);
  holder.client.lookAgain();
  // Where this machine has kept it from asking in time, it tries again.
  await until(() => {
    holder.take();
    if (holder.starting.length >= 3) return true;
    if (performance.now() > holder.starting[0]?.starts[0].fromMs + LEASE_MS) for (const _ of range(3)) holder.answer();
    return false;
  });
  expect(holder.starting.length).toBeGreaterThanOrEqual(3);
  await holder.stop();
});

test("a holder that has gone idle gives back its spare permits while it still runs", async () => {
  const queue = await queueWith({ concurrency: 100 });
  const holder = new Holder(queue, "thrifty");
  holder.offer(1);
  await holder.client.catchUp();
  expect([holder.client.ready, holder.client.grant.quota]).toEqual([1, 13]);
  holder.drop();
  await until(() => holder.client.grant.quota === 0);
  expect((await askForPermits(store, queue, { holder: "other", held: 0, want: 100, oldestMs: 0 })).starts).toBe(100);
  await holder.stop();
});
