import { Readable } from "node:stream";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { Receiver } from "@upstash/qstash";
import { verifySignature, verifySignatureAppRouter, verifySignatureEdge } from "@upstash/qstash/nextjs";
import { expect, test } from "vitest";
import { ADMIN, answering, statusOf, useQStash } from "./sdk.ts";

const { belfry, sdk, send, tasks, target } = useQStash("cluster");
const waitOf = (task) => Date.parse(task.nextAttemptAt) - Date.parse(task.history.at(-1).startedAt);
const afterOneAttempt = (id) => until(async () => (await tasks().get(id)).body.history && (await tasks().get(id)).body);

test("a message arrives with its method, its forwarded headers and QStash's own, and is an ordinary task", async () => {
  const { url, received } = target();
  const headers = { "X-Own": "1", Authorization: "Bearer theirs" };
  const reply = await sdk().publishJSON({ url, body: { a: "é" }, method: "PUT", headers, label: ["x", "y"] });
  expect(reply).toEqual({ messageId: expect.stringMatching(/^msg_/), url });
  expect((await received())[0]).toMatchObject({
    method: "PUT",
    body: '{"a":"é"}',
    headers: {
      ...{
        "x-own": "1",
        authorization: "Bearer theirs",
        "content-type": "application/json",
        "user-agent": "Upstash-QStash",
      },
      ...{
        "upstash-message-id": reply.messageId,
        "upstash-retried": "0",
        "upstash-caller-ip": "127.0.0.1",
        "upstash-label": "x,y",
      },
    },
  });
  expect(await tasks().reaches(reply.messageId, "succeeded")).toMatchObject({
    tags: ["x", "y"],
    target: { url },
    timeout: "15m",
  });
});

test.each(["/a%2Fb%20c/%C3%A9?x=%26&y=a+b&x=2", "/100%/%FF//end/", "?to=https://example.com/a?b=c", "/a;b=c/:d/*"])(
  "the destination %s arrives as it was written, and so does a binary body",
  async (rest) => {
    const { url, received } = target();
    const body = Buffer.from(range(3000).map((n) => n % 256));
    await sdk().publish({ url: url + rest, body });
    const [delivery] = await received();
    expect([delivery.url, delivery.bytes]).toEqual([new URL(url).pathname + rest, body]);
  },
);

test("a token in the query lets a sender of webhooks in, and does not reach the destination", async () => {
  const { url, received } = target();
  expect(
    (await belfry.api.send("POST", `/qstash/v2/publish/${url}?a=1&qstash_token=${ADMIN}`, "\ufeffhi")).status,
  ).toBe(201);
  expect((await received())[0]).toMatchObject({ url: `${new URL(url).pathname}?a=1`, body: "\ufeffhi" });
});

test("the Receiver and the Next.js verifiers accept deliveries with the keys from before a rotation, but not from before two", async () => {
  const { url, received } = target();
  let count = 0;
  async function verdicts({ current: currentSigningKey, next: nextSigningKey }, change = "") {
    await sdk().publish({ url, body: "é" });
    const { headers, body: sent } = (await received(++count)).at(-1);
    const [keys, body] = [{ currentSigningKey, nextSigningKey, devMode: false }, sent + change];
    const request = () => new Request(url, { method: "POST", headers, body });
    const checks = [
      new Receiver(keys).verify({ signature: headers["upstash-signature"], body, url }),
      verifySignatureAppRouter(() => true, keys)(request()),
      verifySignatureEdge(() => true, keys)(request()),
      verifySignature(() => true, keys)(Object.assign(Readable.from([body]), { headers }), {}),
    ];
    return [...new Set(await Promise.all(checks.map((check) => check.catch(({ name }) => name))))];
  }
  const first = (await send("GET", "/v2/keys")).body;
  expect([await verdicts(first), await verdicts(first, " ")]).toEqual([[true], ["SignatureError"]]);
  const second = (await send("POST", "/v2/keys/rotate")).body;
  expect([second.current, (await send("GET", "/v2/keys")).body]).toEqual([first.next, second]);
  expect([await verdicts(first), await verdicts(second)]).toEqual([[true], [true]]);
  await tasks().send("POST", "/signing-secrets/rotate");
  expect([await verdicts(first), await verdicts(second)]).toEqual([["SignatureError"], [true]]);
});

test("by default there are three retries, with QStash's waits, and neither a 410 nor Belfry's headers end them", async () => {
  const { url } = target(answering(410, { "belfry-retry": "never", "belfry-snooze": "1h" }));
  const task = await afterOneAttempt((await sdk().publish({ url })).messageId);
  expect([task.state, task.retry.delays]).toEqual(["scheduled", ["12s", "148s", "1808s"]]);
  expect(waitOf(task)).toBeGreaterThanOrEqual(12_000);
  const { messageId } = await sdk().publish({ url, delay: "1h", retries: 6 });
  expect((await tasks().get(messageId)).body.retry.delays.slice(3)).toEqual(["22026s", "1d", "1d"]);
});

test("a formula gives the waits, and each attempt says how many came before", async () => {
  const { url, deliveries } = target(() => 500);
  const { messageId } = await sdk().publish({ url, retries: 3, retryDelay: "max(15, pow(2, retried) * 10) - -1" });
  expect((await tasks().reaches(messageId, "dead")).retry.delays).toEqual(["16ms", "21ms", "41ms"]);
  expect(deliveries.map(({ headers }) => headers["upstash-retried"])).toEqual(["0", "1", "2", "3"]);
  for (const retryDelay of ["1 +", "process.exit()", "constructor(1)", "10 - 20 * retried", "'1'", "(".repeat(999)])
    expect(await statusOf(sdk().publish({ url, retryDelay })), retryDelay).toBe(400);
});

test("only a 489 with its header ends a message at once", async () => {
  const [final, other] = [target(answering(489, { "Upstash-NonRetryable-Error": "true" })), target(() => 489)];
  const states = [final, other].map(
    async ({ url }) => (await afterOneAttempt((await sdk().publish({ url })).messageId)).state,
  );
  expect(await Promise.all(states)).toEqual(["dead", "scheduled"]);
});

test.each([
  [{ "retry-after": "100" }, 100],
  [{ "x-ratelimit-reset-tokens": "6m5s" }, 365],
  [{ "x-ratelimit-reset": "9999999" }, 86_400],
])("an answer with %o replaces the wait", async (headers, seconds) => {
  const { messageId } = await sdk().publish({ url: target(answering(429, headers)).url, retryDelay: "3600000" });
  expect(waitOf(await afterOneAttempt(messageId)) / 1000 - seconds).toSatisfy((more) => more >= 0 && more < 60);
});

test("a delay, a time that overrides it, and a timeout", async () => {
  const { url } = target(hang);
  const read = async (more) => sdk().messages.get((await sdk().publish({ url, ...more })).messageId);
  const { notBefore, createdAt } = await read({ delay: 90 });
  expect([notBefore - createdAt, (await read({ delay: "1d", notBefore: 4e9 })).notBefore]).toEqual([90_000, 4e12]);
  const { messageId } = await sdk().publish({ url, notBefore: 0, timeout: 1, retries: 0 });
  expect((await tasks().reaches(messageId, "dead")).history[0].error).toBe("no answer within 1000 ms");
});

test("a callback is signed and retried, and has the whole answer, which no reader of the task sees", async () => {
  const answer = Buffer.concat([Buffer.from("a-secret"), Buffer.alloc(50_000, 255)]);
  const [{ url }, callback] = [
    target(answering(201, { "x-reply": ["1", "2"] }, answer)),
    target(({ attempt }) => (attempt > 1 ? 200 : 410)),
  ];
  const headers = { "x-own": "a-secret", "Upstash-Callback-Forward-X-Back": "b", "Upstash-Callback-Retry-Delay": "10" };
  const body = JSON.stringify("x".repeat(5000));
  const { messageId } = await sdk().publishJSON({ url, body: JSON.parse(body), headers, callback: callback.url });
  const [, call] = await callback.received(2);
  expect(JSON.parse(call.body)).toEqual({
    ...{ status: 201, header: expect.objectContaining({ "X-Reply": ["1", "2"] }), body: answer.toString("base64") },
    ...{ retried: 0, maxRetries: 3, sourceMessageId: messageId, url, method: "POST", callerIP: "127.0.0.1" },
    ...{ sourceHeader: { "Content-Type": ["application/json"], "X-Own": ["a-secret"] }, sourceBody: btoa(body) },
    ...{ notBefore: expect.any(Number), createdAt: expect.any(Number) },
  });
  const { current: currentSigningKey, next: nextSigningKey } = (await send("GET", "/v2/keys")).body;
  await new Receiver({ currentSigningKey, nextSigningKey, devMode: false }).verify({
    signature: call.headers["upstash-signature"],
    body: call.body,
    url: callback.url,
  });
  expect([call.headers["x-back"], (await tasks().get(messageId)).body.response]).toEqual(["b", undefined]);
});

test.each(["failureCallback", "callback"])("a message that fails for good tells its %s", async (name) => {
  const [{ url }, callback] = [target(answering(500, {}, "x".repeat(30_000))), target()];
  const { messageId } = await sdk().publish({
    url,
    body: "y".repeat(2000),
    retries: 1,
    retryDelay: "10",
    [name]: callback.url,
  });
  const told = {
    status: 500,
    body: btoa("x".repeat(30_000)),
    retried: 1,
    maxRetries: 1,
    dlqId: messageId,
    sourceBody: btoa("y".repeat(2000)),
  };
  expect(JSON.parse((await callback.received())[0].body)).toMatchObject(told);
  expect((await sdk().dlq.listMessages({ dlqIds: messageId })).messages[0][name]).toBe(callback.url);
});

test("a queue delivers in order, through a retry, and a batch keeps its order there", async () => {
  const { url, received } = target(({ body, attempt }) => (body === "0" && attempt === 1 ? 500 : 200));
  await sdk().queue({ queueName: "fifo" }).enqueueJSON({ url, body: 0, retryDelay: "200" });
  await sdk().batchJSON(range(150).map((n) => ({ url, queueName: "fifo", body: n + 1 })));
  expect((await received(152)).map(({ body }) => Number(body))).toEqual([0, ...range(151)]);
});

test("a flow control key has only the limits that it is given", async () => {
  const [few, many] = [target(hang), target(hang)];
  await sdk().batch(range(5).map(() => ({ url: few.url, flowControl: { key: "user:1", parallelism: 2 } })));
  await sdk().batch(range(5).map(() => ({ url: many.url, flowControl: { key: "paced", rate: 6000, period: "1m" } })));
  await Promise.all([few.received(2), many.received(5), belfry.aTurnPasses()]);
  expect(await sdk().flowControl.get("user:1")).toMatchObject({
    parallelismMax: 2,
    parallelismCount: 2,
    waitListSize: 3,
    rateMax: 0,
  });
  expect(await sdk().flowControl.get("paced")).toMatchObject({
    parallelismMax: 0,
    rateMax: 6000,
    ratePeriod: 60,
    isPaused: false,
  });
  expect((await sdk().flowControl.getGlobalParallelism()).parallelismCount).toBe(7);
  await sdk().publish({ url: few.url, flowControl: { key: "user:1", parallelism: 4 } });
  expect(await few.received(4)).toHaveLength(4);
});
