import * as replies from "@belfry/api/http/replies";
import { ensureQueue } from "@belfry/shared/store";
import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { deploy } from "@belfry/tests/processes";
import { openStore } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import fc from "fast-check";
import { request } from "undici";
import { expect, inject, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const url = "http://127.0.0.1:1/";
const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

test.each([
  [{ target: undefined }, "target", /is required/],
  [{ run_at: "x" }, "run_at", /did you mean "runAt"/],
  [{ colour: 1 }, "colour", /is not known; the fields are id, group, runAt/],
  [{ maxWait: "1m" }, "maxWait", /only to PUT/],
  [{ state: "scheduled" }, "state", /only in replies/],
  [{ url }, "url", /did you mean "target"/],
  [{ retry: { max_attempts: 1 } }, "retry.max_attempts", /did you mean "maxAttempts"/],
  [{ runAt: "2031-02-30T00:00:00Z" }, "runAt", /does not exist/],
  [{ runAt: "2200-01-01T00:00:00Z" }, "runAt", /100 years/],
  [{ runAt: "2031-01-01 09:00", timezone: "Berlin" }, "timezone", /IANA/],
  [{ runAt: "2031-01-01T00:00Z", delay: "1s" }, "delay", /keep one/],
  [{ id: "é".repeat(101) }, "id", /200 bytes/],
  [{ id: "a\nb" }, "id", /control/],
  [{ id: ".." }, "id", /cannot be/],
  [{ id: "belfry:x" }, "id", /reserved/],
  [{ id: 1.5 }, "id", /whole number/],
  [{ tags: range(9).map(String) }, "tags", /at most 8/],
  [{ timeout: "31m" }, "timeout", /at most 30m/],
  [{ retry: { delays: ["1s"], maxAttempts: 3 } }, "retry.delays", /cannot be combined/],
  [{ payload: 1, body: "x" }, "body", /keep one/],
  [{ payload: nested(65) }, "payload", /depth of 64/],
  [{ target: url }, "target", /JSON object, like \{"url"/],
  [{ target: { url: "file:///etc/hosts" } }, "target.url", /http or https/],
  [{ target: { url: "http://me:hush@localhost/" } }, "target.url", /Authorization/],
  [{ target: { topic: "t" } }, "target.topic", /needs Kafka/],
  [{ target: { url, headers: { a: "hush\r\nb: c" } } }, "target.headers", /line break/],
  [{ target: { url, headers: { "Webhook-Id": "hush" } } }, "target.headers", /set by Belfry/],
  [{ target: { url, headers: { a: "********" } } }, "target.headers", /mask/],
])("%j is a 400 that names %s, and stores nothing", async (fields, path, why) => {
  const queue = belfry.api.queue("untouched");
  const reply = await queue.create({ target: { url }, ...fields });
  expect(refusedFields(reply)).toEqual([path]);
  expect(reply.body.detail).toMatch(why);
  expect(reply.text).not.toContain("hush");
  expect((await queue.send("GET", "")).status).toBe(404);
});

test.each([
  ["POST", "/v1/queues/q/tasks", '{"id": 1,', 400, "invalid_json"],
  ["POST", "/v1/queues/q/tasks?delay=1h", "{}", 400, "invalid_request"],
  ["POST", "/v1/queues/-q/tasks", "{}", 400, "invalid_request"],
  ["POST", "/v1/queues/q/tasks/batch", JSON.stringify({ tasks: range(1001).map(() => ({})) }), 400, "invalid_request"],
  ["POST", "/v1/queues/q/tasks", JSON.stringify({ body: "x".repeat(262_145) }), 413, "too_large"],
  ["GET", "/v1/queues/q/tasks?status=dead", undefined, 400, "invalid_request"],
  ["GET", "/v1/queues/q/tasks/50%", undefined, 400, "invalid_request"],
  ["GET", "/v1/queues/q/tasks/%00a", undefined, 400, "invalid_request"],
  ["GET", "/tasks", undefined, 404, "not_found"],
  ["POST", "/v1/queues/q", "{}", 405, "method_not_allowed"],
])("%s %s is a problem document (%#)", async (method, path, body, status, code) => {
  const reply = await belfry.api.send(method, path, body);
  expect(reply.headers["content-type"]).toMatch(/^application\/problem\+json/);
  expect(replies.problem.parse(reply.body)).toMatchObject({ status, code });
  expect(reply.status).toBe(status);
});

test("a request past 16 MiB is answered with a 413 that its sender can read", async () => {
  for (const _ of range(5)) {
    const reply = await request(`${belfry.api.url}/v1/queues/q/tasks/batch`, {
      method: "POST",
      body: Buffer.alloc(17 * 1024 * 1024, " "),
    });
    expect([reply.statusCode, (await reply.body.json()).detail]).toEqual([413, expect.stringContaining("16 MiB")]);
  }
});

test("input right at each limit is taken", async () => {
  const queue = await belfry.queue();
  await queue.createAll([
    { delay: "1h", payload: nested(64) },
    { delay: "1h", body: "x".repeat(262_144) },
    { delay: "36525d", id: "é".repeat(100) },
  ]);
  expect((await queue.create('{"id": 123456789012345678901, "runAt": 3786825600000000001}')).body).toMatchObject({
    id: "123456789012345678901",
    runAt: "2089-12-31T00:00:00.001Z",
  });
});

test.each(["application/x-www-form-urlencoded", "text/plain", "nonsense", ""])(
  "a saved file is read as JSON under the content type %j",
  async (type) => {
    const queue = await belfry.queue();
    const saved = '\ufeff{\r\n\t"delay": "1h",\r\n\t"payload": "é"\r\n}\r\n';
    for (const encoding of ["utf8", "utf16le"]) {
      expect((await queue.create(Buffer.from(saved, encoding), { "content-type": type })).body.payload).toBe("é");
    }
  },
);

test("no JSON in any field of any route is a 500", async () => {
  const { paths, components } = (await belfry.api.send("GET", "/openapi.json")).body;
  const modelOf = ({ content }) => components.schemas[content["application/json"].schema.$ref.split("/").at(-1)];
  const queue = await belfry.queue();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([method]) => method !== "delete")
      .map(([method, { requestBody, parameters }]) => ({
        method: method.toUpperCase(),
        path: path.replace("{queue}", queue.name).replace("{id}", "x"),
        names: requestBody
          ? Object.keys(modelOf(requestBody).properties)
          : parameters.filter((one) => one.in === "query").map(({ name }) => name),
      })),
  );
  // No string here is a URL, so whatever is stored goes only to the queue's own receiver.
  const word = fc.oneof(
    fc.constantFrom(
      "1h",
      "0s",
      "dead",
      "2031-01-01",
      "9999-12-31T23:59:59Z",
      "0001-01-01T00:00Z",
      "UTC",
      "\ud800",
      "\0",
      "",
    ),
    fc.string({ maxLength: 6 }),
  );
  const inner = fc.dictionary(
    fc.constantFrom("url", "headers", "topic", "delays", "maxAttempts", "payload", "constructor"),
    fc.oneof(word, fc.jsonValue({ maxDepth: 1 })),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...routes.filter(({ names }) => names.length > 0)),
      fc.array(fc.tuple(fc.nat(), fc.oneof(word, inner, fc.array(inner), fc.jsonValue({ maxDepth: 1 }))), {
        maxLength: 3,
      }),
      async ({ method, path, names }, picks) => {
        const fields = Object.fromEntries(picks.map(([n, value]) => [names[n % names.length], value]));
        const query = new URLSearchParams(
          Object.entries(fields).map(([name, value]) => [
            name,
            typeof value === "string" ? value : JSON.stringify(value),
          ]),
        );
        const reply = await (method === "GET"
          ? belfry.api.send(method, `${path}?${query}`)
          : belfry.api.send(method, path, fields));
        expect(reply.status, reply.text).toBeLessThan(500);
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test("the 10,001st queue is refused, and a task is still found among the 10,000", async () => {
  const { api, env, stop } = await deploy("standalone", inject("servers"));
  const store = await openStore(env.BELFRY_REDIS_URL, { namespace: env.BELFRY_NAMESPACE, partitions: 64 });
  onTestFinished(() => Promise.all([stop(), store.redis.close()]));
  for (const hundred of range(100))
    await Promise.all(range(100).map((n) => ensureQueue(store, `q${hundred * 100 + n}`)));

  const task = { id: "needle", delay: "1h", target: { url } };
  for (const reply of [await api.queue("more").create(task), await api.queue("more").configure({})]) {
    expect([reply.status, reply.body.code]).toEqual([400, "too_many_queues"]);
  }
  await api.queue("q9999").create(task);
  expect(await api.pages("/v1/tasks?id=needle")).toMatchObject([{ queue: "q9999" }]);
});
