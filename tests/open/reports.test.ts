import { QUICK_RETRY, refusedFields, useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin" });
const foreign = useBelfry("standalone");
/** With no key. */
const report = (verb, body) => belfry.api.report(verb, body);
const tokenOf = ({ headers }) => headers["belfry-attempt-token"];

test("an answer of 202 leaves the attempt open until its receiver reports, and holds its place in a concurrency", async () => {
  const queue = await belfry.queue(() => 202, { lease: "1h", concurrency: 1, timeout: "200ms" });
  await queue.createAll([{ id: "a" }, { id: "b" }]);
  const [first] = await queue.target.received();
  await until(async () => (await queue.send("GET", "")).body.waitingOn === "concurrency");
  expect([(await queue.get(first.id)).body.state, queue.target.deliveries.length]).toEqual(["running", 1]);
  await report("succeed", { token: tokenOf(first), result: 1 });
  expect((await queue.get(first.id)).body).toMatchObject({ state: "succeeded", result: 1, attempts: 1 });
  await queue.target.received(2);
});

test("without a lease, 202 is a success and there is no token", async () => {
  const queue = await belfry.queue(() => 202);
  await queue.create({ id: "a" });
  await queue.reaches("a", "succeeded");
  expect(queue.target.deliveries.map(tokenOf)).toEqual([undefined]);
});

test("a receiver that goes quiet gets the same attempt again", async () => {
  const queue = await belfry.queue(() => 202, { lease: "1s" });
  await queue.create({ id: "a" });
  const [first, second] = await queue.target.received(2);
  expect([first.attempt, second.attempt, second.atMs - first.atMs >= 1000]).toEqual([1, 1, true]);
  expect((await report("succeed", { token: tokenOf(first) })).status).toBe(409);
  await queue.cancel("a", "?force=true");
});

test.each([
  ["succeed", 500, "succeeded"],
  ["succeed", 202, "succeeded"],
  ["fail", 200, "dead"],
])("a report of %s before an answer of %i stands", async (verb, status, state) => {
  const queue = await belfry.queue(hang, { lease: "1h", concurrency: 1, retry: { maxAttempts: 1 } });
  await queue.create({ id: "a" });
  const [delivery] = await queue.target.received();
  expect((await report(verb, { token: tokenOf(delivery) })).status).toBe(200);
  delivery.response.writeHead(status).end();
  // The next one starts only when the worker is done with that answer.
  await queue.create({ id: "b" });
  await queue.target.received(2);
  expect((await queue.get("a")).body).toMatchObject({ state, attempts: 1, history: [{}] });
});

test("a target's snooze uses no attempt and opens no breaker, whatever its status", async () => {
  const statuses = [503, 410, 200];
  const snooze = ({ response }) => void response.writeHead(statuses.shift(), { "belfry-snooze": "150ms" }).end();
  const queue = await belfry.queue((delivery) => (statuses.length > 0 ? snooze(delivery) : 200), {
    retry: { ...QUICK_RETRY, maxAttempts: 1 },
    breaker: { failures: 1, cooldown: "1h" },
  });
  await queue.create({ id: "a" });
  expect(await queue.reaches("a", "succeeded")).toMatchObject({ attempts: 1, history: [{ status: 200 }] });
  const { deliveries } = queue.target;
  expect(deliveries.map(({ attempt }) => attempt)).toEqual([1, 1, 1, 1]);
  for (const n of range(3)) expect(deliveries[n + 1].atMs - deliveries[n].atMs).toBeGreaterThanOrEqual(150);
});

test("onSuccess hears of a pushed task", async () => {
  const successes = belfry.receiver.target();
  const queue = await belfry.queue(undefined, { onSuccess: { url: successes.url } });
  await queue.create({ id: "a", payload: 5 });
  expect(JSON.parse((await successes.received())[0].body)).toMatchObject({
    type: "task.succeeded",
    task: { id: "a", payload: 5 },
  });
});

async function openAttempt(deployment = belfry) {
  const queue = deployment.admin.queue("same-name");
  await queue.configure({ pull: true, lease: "1h" });
  await queue.put("a", {});
  return { queue, token: (await queue.take())[0].token };
}

test("a forged or foreign token changes nothing, and nor does a result or progress past its limit", async () => {
  const [{ queue, token }, other] = [await openAttempt(), await openAttempt(foreign)];
  const before = (await queue.get("a")).body;
  const altered = range(token.length).map(
    (at) => token.slice(0, at) + (token[at] === "A" ? "B" : "A") + token.slice(at + 1),
  );
  const wrong = [other.token, "", "at_", `${token}A`, token.slice(0, -1), "é".repeat(30), ...altered];
  for (const [verb, more] of [["succeed"], ["fail"], ["snooze", { delay: "1s" }], ["heartbeat"]]) {
    const { body } = await report(verb, { items: wrong.map((token) => ({ token, ...more })) });
    expect([body.failed, new Set(body.results.map(({ status }) => status))]).toEqual([wrong.length, new Set([401])]);
  }
  expect((await report("succeed", { token, result: "r".repeat(65_535) })).body.code).toBe("too_large");
  expect((await report("heartbeat", { token, progress: "é".repeat(512) })).body.code).toBe("too_large");
  expect(refusedFields(await report("snooze", { token }))).toEqual(["delay"]);
  expect(refusedFields(await report("succeed", { items: range(1001).map(() => ({ token })) }))).toEqual(["items"]);
  expect((await queue.get("a")).body).toEqual(before);

  const { body } = await report("succeed", { items: [{ token, extra: 1 }, { token }, { token }, null] });
  expect([body.failed, body.results.map(({ status }) => status)]).toEqual([2, [400, 200, 200, 400]]);
});

test("a take needs write access", async () => {
  const queue = await belfry.pullQueue();
  const statuses = [];
  for (const access of ["read", "write"]) {
    const { secret } = (await belfry.admin.send("POST", "/v1/keys", { name: "n", queues: [queue.name], access })).body;
    statuses.push((await belfry.api.as(secret).queue(queue.name).send("POST", "/take")).status);
  }
  expect(statuses).toEqual([403, 200]);
});
