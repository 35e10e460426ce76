import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

const outcome = ({ status, body }) => [status, body.code ?? body.state];

const belfry = useBelfry("standalone");

test("the same create again is the stored task, however it is formatted, and any other is a conflict", async () => {
  const queue = await belfry.queue();
  const first = await queue.create({ id: 7, delay: "1h", payload: { a: [1, "x y"] }, tags: ["a", "b"] });
  expect(first.status).toBe(201);
  expect(Date.parse(first.body.runAt) - Date.parse(first.body.createdAt)).toBe(3_600_000);
  const again = await queue.create(
    '{\r\n "tags": ["b", "a"], "payload": { "a": [1, "x y"] }, "delay": "60m", "id": "7", "timeout": null }',
  );
  expect([again.status, again.body]).toEqual([200, first.body]);
  const other = await queue.create({ id: 7, delay: "1h", payload: { a: [1, "xy"] }, tags: ["a", "b"] });
  expect(other.body).toMatchObject({ status: 409, code: "id_in_use", task: first.body });
});

test("an Idempotency-Key names a task, and each task of a batch", async () => {
  const queue = await belfry.queue();
  const headers = { "idempotency-key": '"k"' };
  const replies = await Promise.all(range(20).map(() => queue.create({ delay: "1h" }, headers)));
  expect(replies.filter(({ status }) => status === 201).map(({ body }) => body.id)).toEqual(["k"]);
  const batch = () => queue.send("POST", "/tasks/batch", { tasks: [{}, {}] }, headers);
  expect([(await batch()).body.created, (await batch()).body.duplicates]).toEqual([2, 2]);
});

test("each task of a batch succeeds or fails alone, in order", async () => {
  const queue = await belfry.queue();
  const tasks = [
    { id: "a", delay: "1h" },
    { id: "a", delay: "1h" },
    { id: "a" },
    { id: "b", delay: 5 },
    null,
    { id: "c", payload: "x".repeat(262_143) },
  ];
  const { status, body } = await queue.send("POST", "/tasks/batch", { tasks });
  expect([status, body.created, body.duplicates, body.failed]).toEqual([200, 1, 1, 4]);
  expect(body.results.map((result) => [result.id, result.status, result.error?.code])).toEqual([
    ["a", 201, undefined],
    ["a", 200, undefined],
    ["a", 409, "id_in_use"],
    ["b", 400, "invalid_request"],
    [null, 400, "invalid_request"],
    ["c", 413, "too_large"],
  ]);
});

test("a cancel can be repeated, frees the id at once, and cannot undo a success", async () => {
  const queue = await belfry.queue();
  const { body: first } = await queue.create({ id: "a", delay: "1h" });
  expect([outcome(await queue.cancel("a")), outcome(await queue.cancel("a"))]).toEqual([
    [200, "cancelled"],
    [200, "cancelled"],
  ]);
  const second = await queue.create({ id: "a" });
  expect([second.status, second.body.webhookId === first.webhookId]).toEqual([201, false]);
  await queue.reaches("a", "succeeded");
  for (const reply of [await queue.cancel("a"), await queue.move("a", { delay: "1s" }), await queue.redrive("a")]) {
    expect(outcome(reply)).toEqual([409, "task_finished"]);
  }
  expect(outcome(await queue.cancel("b"))).toEqual([404, "task_not_found"]);
  expect(outcome(await belfry.api.queue("unknown").cancel("a"))).toEqual([404, "queue_not_found"]);
});

test.each([
  [500, "cancelled"],
  [200, "succeeded"],
])("a forced cancel makes the attempt in progress the last: after a %i it is %s", async (status, state) => {
  const queue = await belfry.queue(hang);
  await queue.create({ id: "a" });
  const [{ response }] = await queue.target.received();
  for (const reply of [await queue.cancel("a"), await queue.move("a", { delay: "1s" })])
    expect(outcome(reply)).toEqual([409, "task_running"]);
  expect(outcome(await queue.cancel("a", "?force=true"))).toEqual([202, "running"]);
  response.writeHead(status).end();
  expect((await queue.reaches("a", state)).attempts).toBe(1);
});

test("repeated PUTs push a task later, but no further than maxWait after the first", async () => {
  const queue = await belfry.queue();
  const first = await queue.put("a", { delay: "1h", maxWait: "3h", payload: 1 });
  const second = await queue.put("a", { delay: "2h", maxWait: "3h", payload: 2 });
  const third = await queue.put("a", { delay: "4h", maxWait: "3h", payload: 3 });
  expect([first, second, third].map(({ status }) => status)).toEqual([201, 200, 200]);
  expect(second.body.runAt > first.body.runAt && second.body.webhookId !== first.body.webhookId).toBe(true);
  expect(Date.parse(third.body.runAt)).toBe(Date.parse(first.body.createdAt) + 3 * 3_600_000);
  expect(third.body.payload).toBe(3);
});

test("a repeated PUT with the same runAt changes nothing, even after the task has run", async () => {
  const queue = await belfry.queue();
  const task = { runAt: new Date().toISOString(), payload: 1 };
  await queue.put("a", task);
  const done = await queue.reaches("a", "succeeded");
  expect((await queue.put("a", task)).body).toEqual(done);
  expect(outcome(await queue.put("a", { ...task, payload: 2 }))).toEqual([200, "scheduled"]);
});

test("a replacement waits for the attempt in progress, whose result no longer counts", async () => {
  const queue = await belfry.queue(({ body }) => (body === "1" ? undefined : 200));
  await queue.put("a", { payload: 1 });
  const [old] = await queue.target.received();
  expect((await queue.put("a", { payload: 2 })).body).toMatchObject({ state: "scheduled", attempts: 0 });
  await queue.create({ id: "later", delay: "500ms" });
  await queue.reaches("later", "succeeded");
  expect(queue.target.deliveries.map(({ id }) => id)).toEqual(["a", "later"]);
  old.response.writeHead(410).end();
  expect(await queue.reaches("a", "succeeded")).toMatchObject({
    attempts: 1,
    payload: 2,
    history: [{ status: 200 }],
  });
});

test("If-Match holds a change to the version that was read", async () => {
  const queue = await belfry.queue();
  const { headers, body } = await queue.create({ id: "a", delay: "1h" });
  expect(headers.etag).toBe(`"${body.version}"`);
  const stale = { "if-match": headers.etag };
  const moved = await queue.move("a", { delay: "2h" }, stale);
  expect([moved.status, moved.body.webhookId]).toEqual([200, body.webhookId]);
  for (const reply of [
    await queue.move("a", { delay: "3h" }, stale),
    await queue.put("a", {}, stale),
    await queue.cancel("a", "", stale),
    await queue.put("b", {}, { "if-match": "*" }),
  ]) {
    expect(outcome(reply)).toEqual([412, "version_mismatch"]);
  }
  expect(outcome(await queue.cancel("a", "", { "if-match": moved.body.version }))).toEqual([200, "cancelled"]);
  expect(refusedFields(await queue.move("a", {}))).toEqual(["runAt"]);
});

test("a PUT replaces a cancelled task too, and one with If-Match creates no queue", async () => {
  const queue = await belfry.queue();
  await queue.create({ id: "a", delay: "1h" });
  await queue.cancel("a");
  expect(outcome(await queue.put("a", { delay: "1h" }))).toEqual([200, "scheduled"]);
  // The api still has the deleted one in its cache.
  await queue.send("DELETE", "?force=true");
  for (const unknown of [queue, belfry.api.queue("never-made")]) {
    for (const version of ['"x"', "*"]) {
      const reply = await unknown.put("a", { target: { url: queue.target.url } }, { "if-match": version });
      expect(outcome(reply)).toEqual([404, "queue_not_found"]);
    }
    expect((await unknown.send("GET", "")).status).toBe(404);
  }
});

test("an empty body neither fires nor overwrites anything", async () => {
  const queue = await belfry.queue();
  const { body: task } = await queue.create({ id: "a", delay: "1h" }, {});
  for (const reply of [await queue.create(""), await queue.put("a", " \n")])
    expect(outcome(reply)).toEqual([400, "invalid_json"]);
  expect(outcome(await queue.put("a", {}, { "if-none-match": "*" }))).toEqual([412, "version_mismatch"]);
  expect((await queue.configure(undefined)).body.target).toEqual({ url: queue.target.url });
  expect(await queue.list()).toEqual([task]);
});

test("PUT replaces a queue's settings, PATCH merges them, and a reply can be sent back", async () => {
  const queue = await belfry.queue(undefined, {
    retry: { maxAttempts: 3, factor: 4 },
    timeout: "90s",
    retention: "PT48H",
  });
  const patched = (await queue.configure({ retry: { factor: null, jitter: false }, timeout: null }, "PATCH")).body;
  expect(patched).toMatchObject({
    retry: { maxAttempts: 3, factor: 2, jitter: false },
    timeout: "30s",
    retention: "2d",
  });
  expect((await queue.configure({ ...patched, paused: true })).body).toEqual(patched);
  expect((await queue.configure({ retry: { delays: ["1s"] } }, "PATCH")).body.retry).toEqual({ delays: ["1s"] });
  expect((await queue.configure({})).body.target).toBeUndefined();
  expect((await belfry.api.queue("unknown").configure({}, "PATCH")).body.code).toBe("queue_not_found");
});

test("a deleted queue's tasks, settings and secrets are gone, also for an api that knew it", async () => {
  const queue = await belfry.queue();
  const secrets = await queue.secrets();
  await queue.createAll(range(300).map((n) => ({ id: n, delay: "1h", tags: ["doomed"] })));
  expect((await queue.send("DELETE", "")).body.code).toBe("queue_not_empty");
  expect((await queue.send("DELETE", "?force=true")).status).toBe(200);
  expect(await belfry.api.pages("/v1/tasks?tag=doomed")).toEqual([]);
  expect(refusedFields(await queue.create({ id: 1 }))).toEqual(["target"]);
  expect((await queue.get(1)).body.code).toBe("queue_not_found");

  await queue.create({ id: 1, target: { url: queue.target.url } });
  await queue.counted({ succeeded: 1, scheduled: 0 });
  expect(await queue.secrets()).not.toEqual(secrets);
});
