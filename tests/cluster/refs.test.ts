import { setTimeout as pause } from "node:timers/promises";
import { useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";

// What must hold when refs go through Kafka, to either of two workers.
// A worker that gets no CPU for a whole lease repeats its attempts, and other files run beside this one.
const belfry = useBelfry("cluster", { BELFRY_ATTEMPT_LEASE: "30s" });

const events = (group, ids, more = {}) => ids.map((id) => ({ id, group, ...more }));
const idsOf = (items) => items.map(({ id }) => id);

test("5,000 tasks over 5 s each arrive once, none early, and pass the standardwebhooks library", async () => {
  const queue = await belfry.queue();
  const fromMs = Date.now() + 1000;
  await queue.createAll(range(5000).map((n) => ({ id: n, runAt: fromMs + n, payload: { n } })));
  await queue.counted({ succeeded: 5000, scheduled: 0, running: 0 });

  const { deliveries } = queue.target;
  const webhook = new Webhook((await queue.secrets())[0]);
  expect(deliveries.map(({ body, headers }) => webhook.verify(body, headers).n).sort((a, b) => a - b)).toEqual(
    range(5000),
  );
  expect(deliveries.filter(({ id, atMs }) => atMs < fromMs + Number(id))).toEqual([]);
  expect(new Set(deliveries.map(({ headers }) => headers["webhook-id"])).size).toBe(5000);
});

test("a cancel around a task's time answers 200 for no delivery, and 409 for one", async () => {
  const queue = await belfry.queue();
  const runAt = Date.now() + 1000;
  await queue.createAll(range(200).map((id) => ({ id, runAt })));
  const statuses = await Promise.all(
    range(200).map(
      async (id) => (await queue.cancel(await pause(Math.max(0, runAt - 500 + id * 3 - Date.now()), id))).status,
    ),
  );
  await queue.counted({ scheduled: 0, running: 0 });
  expect(
    range(200).map((id) => queue.target.deliveries.filter((delivery) => delivery.id === String(id)).length),
  ).toEqual(statuses.map((status) => ({ 200: 0, 409: 1 })[status]));
});

test("awkward ids work in create, read, cancel and delivery, and none collide", async () => {
  const ids = [
    "a:b",
    "123",
    "00123",
    "a/b",
    "{x}y",
    "a b",
    "50%",
    "é",
    "__proto__",
    "batch",
    "cancel",
    "a?b#c;d+e",
    "%2F",
    " ",
    "😀".repeat(50),
  ];
  const queue = await belfry.queue();
  for (const id of ids) {
    expect((await queue.create({ id, delay: "1h", payload: id })).status).toBe(201);
    expect((await queue.get(id)).body).toMatchObject({ id, payload: id });
    expect((await queue.redrive(id)).body.code).toBe("task_scheduled");
  }
  for (const id of ids) expect((await queue.cancel(id)).body).toMatchObject({ id, state: "cancelled" });
  await queue.createAll(ids.map((id) => ({ id })));
  expect((await queue.target.received(ids.length)).map(({ id }) => id).sort()).toEqual(ids.toSorted());
});

test("a change to a queue applies to tasks that already wait, and a task's own target takes none of its headers", async () => {
  const queue = await belfry.queue();
  const other = belfry.receiver.target();
  await queue.create({ id: "first" });
  await queue.target.received();
  await queue.createAll([
    { id: "inherits", delay: "1h" },
    { id: "own", delay: "1h", target: { url: queue.target.url } },
  ]);
  await queue.configure({ target: { url: other.url, headers: { "x-key": "hush" } } }, "PATCH");
  await Promise.all(["inherits", "own"].map((id) => queue.move(id, { delay: "0s" })));
  expect((await other.received())[0]).toMatchObject({ id: "inherits", headers: { "x-key": "hush" } });
  expect((await queue.target.received(2))[1].headers["x-key"]).toBeUndefined();
});

test("tasks that are due together start in the order of their batch, however many scripts it takes", async () => {
  const target = belfry.receiver.target();
  // A new queue, so that the first scripts are turned away and sent again.
  const queue = belfry.api.queue("new");
  const ids = range(700).map((n) => String((n * 37) % 700));
  await queue.createAll(events("g", ids, { runAt: Date.now() - 1000, target: { url: target.url } }));
  expect(idsOf(await target.received(700))).toEqual(ids);
});

test("a group's concurrency holds across workers, and a change of it applies to what waits", async () => {
  const queue = await belfry.queue(hang, { perGroup: { concurrency: 3 } });
  await queue.createAll([...events("a", range(20).map(String)), ...events("b", range(20).map(String))]);
  await queue.counted({ running: 6 });
  await queue.send("PUT", "/groups/a", { concurrency: 10 });
  await queue.counted({ running: 13 });
  await queue.configure({ perGroup: { concurrency: 5 } }, "PATCH");
  await queue.counted({ running: 15 });
  const deliveries = await queue.target.received(15);
  const startedIn = (group) => deliveries.filter(({ headers }) => headers["belfry-group"] === group);
  expect(
    [startedIn("a"), startedIn("b")].map((some) =>
      idsOf(some)
        .map(Number)
        .sort((x, y) => x - y),
    ),
  ).toEqual([range(10), range(5)]);
  queue.target.answer = () => 200;
  for (const delivery of deliveries) delivery.response.end();
  await queue.counted({ succeeded: 40 });
});

test("the cluster view has an owner for every partition", async () => {
  const { partitions, pollers, workers } = await until(async () => {
    const { body } = await belfry.api.send("GET", "/v1/cluster");
    return body.partitions.every(({ owner }) => owner) && body.workers.length === 2 && body;
  });
  expect(partitions).toEqual(range(64).map((id) => ({ id, owner: pollers[0].id })));
  expect(belfry.services.map(({ pid }) => pid)).toEqual(
    expect.arrayContaining([...pollers, ...workers].map(({ pid }) => pid)),
  );
});
