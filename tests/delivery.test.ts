import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");

test("a delivery has the task's method, headers and trace, and Belfry's own headers", async () => {
  const queue = await belfry.queue();
  const traceparent = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
  const target = {
    url: `${queue.target.url}?a=1`,
    method: "put",
    headers: { Authorization: "Bearer hush", "User-Agent": "mine" },
  };
  const { body: task } = await queue.create({ id: "a b/é", target, payload: [1] }, { traceparent });
  const [delivery] = await queue.target.received();
  expect(delivery).toMatchObject({ method: "PUT", url: expect.stringMatching(/\?a=1$/), body: "[1]" });
  expect(delivery.headers).toMatchObject({
    authorization: "Bearer hush",
    "user-agent": "mine",
    "content-type": "application/json",
    "webhook-id": task.webhookId,
    "belfry-queue": queue.name,
    "belfry-task-id": "a%20b%2F%C3%A9",
    "belfry-attempt": "1",
    "belfry-run-at": task.runAt,
    traceparent,
  });
  expect(task.webhookId).not.toContain(".");
});

test("a body is sent as it is, a null payload as null, and no payload as nothing", async () => {
  const queue = await belfry.queue();
  await queue.createAll([
    { id: "csv", body: "a,é\r\n\0", contentType: "text/csv", payload: null },
    { id: "empty", body: "" },
    { id: "null", payload: null },
    { id: "none" },
  ]);
  const sent = (await queue.target.received(4)).map(({ id, body, headers }) => [id, [body, headers["content-type"]]]);
  expect(Object.fromEntries(sent)).toEqual({
    csv: ["a,é\r\n\0", "text/csv"],
    empty: ["", "text/plain; charset=utf-8"],
    null: ["null", "application/json"],
    none: ["", undefined],
  });
  expect((await queue.get("csv")).body.body).toBe("a,é\r\n\0");
});

test("a target that fails twice gets a third attempt under the same webhook-id", async () => {
  const queue = await belfry.queue(({ attempt, response }) =>
    attempt < 3 ? void response.writeHead(500).end("oops") : 204,
  );
  const { body: created } = await queue.create({ id: "a", retry: { delays: ["100ms", "200ms"] } });
  const task = await queue.reaches("a", "succeeded");
  const { deliveries } = queue.target;
  expect(deliveries.map(({ attempt, headers }) => [attempt, headers["webhook-id"]])).toEqual(
    [1, 2, 3].map((n) => [n, created.webhookId]),
  );
  expect(deliveries[2].atMs - deliveries[1].atMs).toBeGreaterThanOrEqual(200);
  expect(task).toMatchObject({ attempts: 3, runAt: created.runAt, version: created.version });
  expect(task.history).toMatchObject([
    { status: 500, error: "HTTP 500", response: "oops" },
    { status: 500 },
    { status: 204 },
  ]);
});

test.each([
  ["always fails", 503, {}, 3, "exhausted"],
  ["redirects", 307, { location: "/elsewhere" }, 3, "exhausted"],
  ["answers 410", 410, {}, 1, "refused"],
  ["says never to retry", 422, { "belfry-retry": "never" }, 1, "refused"],
])("a task whose target %s ends dead", async (_, status, headers, attempts, endReason) => {
  const queue = await belfry.queue(({ response }) => void response.writeHead(status, headers).end());
  await queue.create({ id: "a", retry: { ...QUICK_RETRY, maxAttempts: 3 } });
  const task = await queue.reaches("a", "dead");
  expect(task).toMatchObject({ attempts, endReason });
  expect(task.history.at(-1).status).toBe(status);
  expect(queue.target.deliveries).toHaveLength(attempts);
});

test("Retry-After puts off the next attempt, whatever maxDelay is, and the task says why it waits", async () => {
  const queue = await belfry.queue(({ response }) => void response.writeHead(429, { "retry-after": "7200" }).end());
  await queue.create({ id: "a", retry: { maxDelay: "10m" } });
  const task = await until(async () =>
    (await queue.list("state=scheduled")).find(({ waitingOn }) => waitingOn === "backoff"),
  );
  expect(Math.floor((Date.parse(task.nextAttemptAt) - Date.parse(task.history[0].startedAt)) / 60_000)).toBe(120);
});

test("an attempt that outlasts its timeout fails", async () => {
  const queue = await belfry.queue(hang, { timeout: "100ms", retry: { maxAttempts: 1 } });
  await queue.create({ id: "a" });
  expect((await queue.reaches("a", "dead")).history).toMatchObject([{ error: "no answer within 100 ms" }]);
});

test("a task that is too late to start, or to retry, ends expired, and a redrive gives it time again", async () => {
  const queue = await belfry.queue(({ id }) => (id === "retry" ? 500 : 200), { expiresAfter: "1h" });
  await queue.createAll([
    { id: "late", runAt: Date.now() - 7_200_000 },
    { id: "retry", expiresAfter: "1m", retry: { delays: ["5m"] } },
  ]);
  expect(await queue.reaches("late", "expired")).toMatchObject({ attempts: 0, endReason: "expired" });
  expect(await queue.reaches("retry", "expired")).toMatchObject({ attempts: 1 });
  await queue.redrive("late");
  await queue.reaches("late", "succeeded");
});

test("onFailure hears of dead and expired tasks, signed, and its notices stay out of the counts", async () => {
  const alerts = belfry.receiver.target(({ attempt }) => (attempt === 1 ? 500 : 200));
  const queue = await belfry.queue(() => 410, { onFailure: { url: alerts.url } });
  await queue.create('{"id":"a","payload":{"n":12345678901234567890}}');
  await queue.create({ id: "b", runAt: "2020-01-01T00:00:00Z", expiresAfter: "1s" });
  const webhook = new Webhook((await queue.secrets())[0]);
  const heard = (await alerts.received(4))
    .filter(({ attempt }) => attempt === 2)
    .sort((a, b) => a.id.localeCompare(b.id));
  expect(heard.map(({ body, headers }) => webhook.verify(body, headers))).toEqual([
    { type: "task.dead", task: (await queue.get("a")).body },
    { type: "task.expired", task: (await queue.get("b")).body },
  ]);
  expect(heard[0].body).toContain("12345678901234567890");
  expect(await queue.counts()).toMatchObject({ dead: 1, expired: 1, succeeded: 0, scheduled: 0, running: 0 });
});

test("a succeeded task drops a large payload, and a dead one keeps it", async () => {
  const queue = await belfry.queue(({ id }) => (id === "dead" ? 410 : 200));
  const payload = "é".repeat(131_071);
  await queue.createAll([
    { id: "done", payload },
    { id: "dead", payload },
  ]);
  const done = await queue.reaches("done", "succeeded");
  expect([done.payload, done.payloadOmitted]).toEqual([undefined, true]);
  expect((await queue.reaches("dead", "dead")).payload).toBe(payload);
  expect(queue.target.deliveries.map(({ body }) => body === `"${payload}"`)).toEqual([true, true]);
});

test("after a rotation both secrets sign, until the overlap ends", async () => {
  const queue = await belfry.queue();
  const [old] = await queue.secrets();
  const verifiers = async (secrets) => {
    const count = queue.target.deliveries.length + 1;
    await queue.create({ payload: 1 });
    const { body, headers } = (await queue.target.received(count)).at(-1);
    expect(headers["webhook-signature"].split(" ")).toHaveLength(secrets.length);
    for (const secret of secrets) new Webhook(secret).verify(body, headers);
  };
  await verifiers([old]);
  const { secrets } = (await queue.send("POST", "/signing-secrets/rotate")).body;
  expect(secrets).toEqual([expect.stringMatching(/^whsec_/), old]);
  await verifiers(secrets);
  const secret = `whsec_${Buffer.alloc(24, 7).toString("base64")}`;
  await queue.send("POST", "/signing-secrets/rotate", { secret, overlap: "200ms" });
  await until(async () => (await queue.secrets()).length === 1);
  await verifiers([secret]);
});

test("finished tasks go after their retention, dead ones only after theirs", async () => {
  const queue = await belfry.queue(({ id }) => (id === "dead" ? 410 : 200));
  await queue.createAll([{ id: "done", tags: ["t"] }, { id: "dead" }]);
  await queue.counted({ succeeded: 1, dead: 1 });
  await queue.configure({ retention: "0s" }, "PATCH");
  await queue.counted({ succeeded: 0, dead: 1 });
  await queue.configure({ deadRetention: "1ms" }, "PATCH");
  await queue.counted({ dead: 0 });
  expect((await queue.create({ id: "done" })).status).toBe(201);
});
