import { once } from "node:events";
import { Belfry, GiveUp, Snooze } from "@belfry/client";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");

/** While `link.isDown`, its requests get no answer. */
function startWork(queue, handler, options = {}) {
  const [stop, errors, link] = [new AbortController(), [], { isDown: false, paths: [] }];
  function send(url, request) {
    link.paths.push(new URL(url).pathname);
    return link.isDown ? Promise.reject(new TypeError("fetch failed")) : fetch(url, request);
  }
  const ended = new Belfry({ url: belfry.api.url, fetch: send })
    .queue(queue.name)
    .work(handler, { signal: stop.signal, onError: (error) => errors.push(error), ...options });
  onTestFinished(() => stop.abort());
  return { ended, errors, link, stop: () => stop.abort() };
}

test("a return value is the result, a throw is a failure, and Snooze and GiveUp do as they say", async () => {
  const queue = await belfry.pullQueue({ retry: { ...QUICK_RETRY, maxAttempts: 2 } });
  const handlers = {
    returns: ({ payload }) => ({ double: 2 * payload }),
    throws: () => Promise.reject(new Error("no")),
    snoozes: () => Promise.reject(new Snooze({ delay: "1h" })),
    "gives up": () => Promise.reject(new GiveUp("never")),
    "snoozes badly": () => Promise.reject(new Snooze({ delay: "soon" })),
    "too large": () => "r".repeat(70_000),
    "not JSON": () => 1n,
  };
  await queue.createAll(Object.keys(handlers).map((id) => ({ id, payload: 4 })));
  const { errors } = startWork(queue, (task) => handlers[task.id](task));
  await queue.counted({ succeeded: 3, dead: 3, running: 0, overdue: 0 });
  expect(Object.fromEntries((await queue.list()).map((task) => [task.id, task]))).toMatchObject({
    returns: { result: { double: 8 } },
    throws: { endReason: "exhausted", history: [{ error: "no" }, { error: "no" }] },
    snoozes: { state: "scheduled", attempts: 0 },
    "gives up": { endReason: "refused", attempts: 1 },
    "snoozes badly": { history: [{ error: expect.stringContaining("delay") }, {}] },
    "too large": { state: "succeeded", attempts: 1 },
    "not JSON": { state: "succeeded", attempts: 1 },
  });
  expect(errors).toHaveLength(4);
});

test("it runs as many at once as it may, and takes and reports in batches", async () => {
  const queue = await belfry.pullQueue();
  await queue.createAll(range(2000).map((id) => ({ id })));
  let [running, most] = [0, 0];
  async function handle() {
    most = Math.max(most, ++running);
    await new Promise(setImmediate);
    running--;
  }
  const { link } = startWork(queue, handle, { concurrency: 100 });
  await queue.counted({ succeeded: 2000 });
  expect([most, link.paths.length < 200]).toEqual([100, true]);
});

test("heartbeats keep a lease and carry progress, even after some was refused, and a stop waits for the handler", async () => {
  const queue = await belfry.pullQueue({ lease: "1s" });
  await queue.create({ id: "a" });
  let runs = 0;
  const work = startWork(queue, async (_, { progress, signal }) => {
    runs++;
    progress("p".repeat(2000));
    await until(() => work.errors.length > 0);
    work.stop();
    for (const step of range(6)) {
      progress({ step });
      await until(async () => (await queue.get("a")).body.progress?.step === step);
    }
    return signal.aborted;
  });
  await work.ended;
  expect([runs, work.errors.map(({ code }) => code)]).toEqual([1, ["too_large"]]);
  expect((await queue.get("a")).body).toMatchObject({ state: "succeeded", result: false });
});

const untilAborted = (_, { signal }) => once(signal, "abort").then(() => signal.throwIfAborted());

test("an error whose message is no text, and an onError that throws, stop no work", async () => {
  const queue = await belfry.pullQueue({ retry: { maxAttempts: 1 } });
  const handlers = { odd: () => Promise.reject(Object.assign(new Error(), { message: 7 })), big: () => 1n };
  startWork(queue, ({ id }) => handlers[id](), { onError: () => JSON.parse("") });
  await queue.createAll([{ id: "odd" }, { id: "big" }]);
  expect((await queue.reaches("odd", "dead")).history[0].error).toBe("7");
  await queue.reaches("big", "succeeded");
});

test("a forced cancel aborts the handler's signal", async () => {
  const queue = await belfry.pullQueue({ lease: "2s" });
  await queue.create({ id: "a" });
  startWork(queue, untilAborted);
  await queue.reaches("a", "running");
  await queue.cancel("a", "?force=true");
  expect((await queue.reaches("a", "cancelled")).history).toMatchObject([
    { error: "The task was cancelled or replaced." },
  ]);
});

test("in an outage a lost lease aborts its handler and uses no attempt, and an outcome waits for the outage's end", async () => {
  const queue = await belfry.pullQueue({ lease: "1s" });
  await queue.createAll([{ id: "aborts" }, { id: "ends" }]);
  const runs = [];
  const { link } = startWork(
    queue,
    async (task, context) => {
      if (runs.push(`${task.id} ${task.attempt}`) > 2) return;
      link.isDown = true;
      if (task.id === "aborts") await untilAborted(task, context).finally(() => queue.send("POST", "/pause"));
    },
    { concurrency: 2 },
  );
  await until(async () => (await queue.send("GET", "")).body.paused);
  await queue.counted({ scheduled: 2 });
  link.isDown = false;
  await queue.reaches("ends", "succeeded");
  await queue.send("POST", "/resume");
  expect(await queue.reaches("aborts", "succeeded")).toMatchObject({ attempts: 1, history: [{}] });
  expect(runs.sort()).toEqual(["aborts 1", "aborts 1", "ends 1"]);
});

test("it ends with the reason where Belfry will give it nothing", async () => {
  await expect(startWork(await belfry.queue(), () => 1).ended).rejects.toMatchObject({ code: "not_pull" });
  await expect(startWork({ name: "none" }, () => 1).ended).rejects.toMatchObject({ code: "queue_not_found" });
  await expect(startWork({ name: "none" }, () => 1, { concurrency: 0 }).ended).rejects.toThrow("concurrency");
});
