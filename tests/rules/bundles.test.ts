import { QUICK_RETRY, refusedFields, useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_SECRETS_KEY: "a key that is long enough for the tests of bundles" });

const itemsOf = ({ body }) => JSON.parse(body).items;
const idsIn = (delivery) => itemsOf(delivery).map(({ id }) => id);
const sizesOf = ({ target }) => target.deliveries.map((one) => itemsOf(one).length);
const together = (count, more = () => ({})) => range(count).map((id) => ({ id, ...more(id) }));
const failing = (delivery, ...ids) =>
  void delivery.response.end(
    JSON.stringify({ failed: itemsOf(delivery).flatMap(({ id, webhookId }) => (ids.includes(id) ? webhookId : [])) }),
  );

/** So that they all come due at one moment. */
async function createAtOnce(queue, tasks) {
  const runAt = Date.now() + 1000;
  await queue.createAll(tasks.map((task) => ({ runAt, ...task })));
}

test("tasks that are due together share signed requests, whichever their partitions", async () => {
  const queue = await belfry.queue(undefined, { bundle: { max: 100 } });
  await createAtOnce(
    queue,
    together(250, (id) => (id === 7 ? { body: "text", tags: ["t"] } : { payload: { id } })),
  );
  await queue.counted({ succeeded: 250 });
  expect([Math.max(...sizesOf(queue)), sizesOf(queue).length < 8]).toEqual([100, true]);
  const [secret] = await queue.secrets();
  for (const { body, headers } of queue.target.deliveries) {
    expect(new Webhook(secret).verify(body, headers).items).toHaveLength(Number(headers["belfry-bundle"]));
    expect(headers["belfry-task-id"]).toBeUndefined();
  }
  const { webhookId, runAt } = (await queue.get(7)).body;
  expect(queue.target.deliveries.flatMap(itemsOf).filter(({ id }) => id === "7")).toEqual([
    { id: "7", attempt: 1, runAt, webhookId, tags: ["t"], contentType: "text/plain; charset=utf-8", body: "text" },
  ]);
});

test("a request holds one group and one target, headers included", async () => {
  const queue = await belfry.queue(undefined, { bundle: { max: 50 }, perGroup: { ordered: false } });
  const targets = [undefined, ...["a", "b"].map((who) => ({ url: queue.target.url, headers: { who } }))];
  await createAtOnce(
    queue,
    together(90, (id) => ({ target: targets[id % 3], group: [undefined, "g"][id % 2] })),
  );
  await queue.counted({ succeeded: 90 });
  for (const delivery of queue.target.deliveries) {
    const kind = Number(idsIn(delivery)[0]) % 6;
    expect(idsIn(delivery).filter((id) => id % 6 !== kind)).toEqual([]);
    expect([delivery.headers.who, delivery.headers["belfry-group"]]).toEqual([
      targets[kind % 3]?.headers.who,
      [undefined, "g"][kind % 2],
    ]);
  }
  expect(sizesOf(queue).length).toBeLessThan(15);
});

test("braces and quotes in targets do not make them one", async () => {
  const queue = await belfry.queue(undefined, { bundle: { max: 9 }, perGroup: { ordered: false } });
  const queries = ["}&u=1", "}&u=2", '"}&u=1', '"}&u=2', "{{"];
  await queue.createAll(
    [{ id: "plain" }, ...queries.map((query) => ({ target: { url: `${queue.target.url}?k=${query}` } }))].map(
      (task) => ({ ...task, group: "g", timeout: "9s" }),
    ),
  );
  await queue.counted({ succeeded: 6 });
  expect(new Set(queue.target.deliveries.map(({ url }) => url)).size).toBe(6);
});

test("a group's request waits until it is full, and its tasks can be cancelled meanwhile", async () => {
  const queue = await belfry.queue(undefined, { bundle: { max: 3, wait: "1h" } });
  for (const id of ["a", "b"]) expect((await queue.create({ id, group: "user" })).body.waitingOn).toBe("bundle");
  await queue.create({ id: "alone" });
  await queue.counted({ succeeded: 1 });
  expect((await queue.list("group=user")).map(({ waitingOn }) => waitingOn)).toEqual(["bundle", "bundle"]);
  await queue.cancel("a", "?group=user");
  for (const id of ["c", "d", "e"]) await queue.create({ id, group: "user" });
  expect(idsIn((await queue.target.received(2))[1])).toEqual(["b", "c", "d"]);

  await belfry.aTurnPasses();
  expect(sizesOf(queue)).toEqual([1, 3]);
  await queue.configure({ bundle: null }, "PATCH");
  expect((await queue.target.received(3))[2].id).toBe("e");
});

test("or until its wait has passed since its first task came due", async () => {
  const queue = await belfry.queue(undefined, { bundle: { max: 9, wait: "700ms" } });
  const runAt = Date.now() + 300;
  await queue.createAll([runAt, runAt + 300, runAt + 60_000].map((time, id) => ({ id, runAt: time, group: "g" })));
  const [digest] = await queue.target.received();
  expect([idsIn(digest), digest.atMs >= runAt + 700]).toEqual([["0", "1"], true]);
});

test("those that `failed` names have a failed attempt, and the others succeed", async () => {
  const queue = await belfry.queue((delivery) => failing(delivery, "1"), {
    bundle: { max: 9 },
    retry: { maxAttempts: 1 },
  });
  await createAtOnce(queue, together(3));
  await queue.counted({ succeeded: 2, dead: 1 });
  expect((await queue.get(1)).body.history).toMatchObject([{ status: 200, error: expect.stringContaining("failed") }]);
});

test.each([
  ["no JSON", "succeeded", (response) => response.end("OK")],
  ["a null", "succeeded", (response) => response.end('{"failed": null}')],
  ["an empty list", "succeeded", (response) => response.writeHead(202).end('{"failed": []}')],
  ["a number", "dead", (response) => response.end('{"failed": 1}')],
  ["tasks' own ids", "dead", (response) => response.end('{"failed": ["1"]}')],
  ["broken JSON", "dead", (response) => response.end('{"failed": ["msg_')],
  ["a body that is cut off", "dead", (response) => response.write("{", () => response.destroy())],
  ["a body that never ends", "dead", (response) => response.write("{")],
  ["a 500", "dead", (response) => response.writeHead(500).end()],
])("an answer with %s leaves all %s", async (_, state, answer) => {
  const settings = { bundle: { max: 9 }, retry: { maxAttempts: 1 }, perGroup: { ordered: false } };
  const queue = await belfry.queue(({ response }) => void answer(response), settings);
  await queue.createAll(together(3, (id) => ({ group: "g", timeout: id === 2 ? "700ms" : "20m" })));
  await queue.counted({ [state]: 3 });
  expect(sizesOf(queue)).toEqual([3]);
});

test("in an ordered group, those behind a failure use no attempt, and go behind it in its retry", async () => {
  const answers = [(delivery) => failing(delivery, "2", "4"), () => 500, () => 200, () => 200];
  const queue = await belfry.queue((delivery) => answers.shift()(delivery), { bundle: { max: 5 }, retry: QUICK_RETRY });
  await queue.createAll(together(8, () => ({ group: "g" })));
  await queue.counted({ succeeded: 8 });
  expect(
    queue.target.deliveries.map((one) =>
      itemsOf(one)
        .map(({ id, attempt }) => `${id}.${attempt}`)
        .join(" "),
    ),
  ).toEqual(["0.1 1.1 2.1 3.1 4.1", "2.2 3.1 4.1 5.1 6.1", "2.3 3.1 4.1 5.1 6.1", "7.1"]);
});

test("a concurrency, a group's concurrency, a rate and a breaker count requests", async () => {
  const bundle = { max: 10 };
  const [limited, grouped] = [
    await belfry.queue(hang, { bundle, concurrency: 2 }),
    await belfry.queue(hang, { bundle, perGroup: { concurrency: 3 } }),
  ];
  const paced = await belfry.queue(undefined, { bundle, rate: { limit: 1, per: "1h" } });
  const broken = await belfry.queue(() => 500, {
    bundle,
    concurrency: 1,
    breaker: { failures: 3, cooldown: "1h" },
    retry: { initialDelay: "1h" },
  });
  await Promise.all([limited, paced, broken].map((queue) => createAtOnce(queue, together(100))));
  await grouped.createAll(together(100, () => ({ group: "g" })));
  await Promise.all([
    limited.target.received(2),
    grouped.target.received(3),
    paced.target.received(),
    broken.waitsOn("breaker"),
  ]);
  await belfry.aTurnPasses();
  // Tasks with no group are bundled as they meet, so the first request may leave before it is full.
  expect([sizesOf(limited).length, sizesOf(grouped), sizesOf(paced).length]).toEqual([2, [10, 10, 10], 1]);
  expect(Math.max(...sizesOf(limited), ...sizesOf(paced))).toBeGreaterThan(2);
  expect([3, 4]).toContain(sizesOf(broken).length);
  for (const queue of [limited, grouped]) await queue.send("DELETE", "?force=true");
});

test("a bundle has the priority of its most urgent task, and none that its hours hold or that has expired", async () => {
  const queue = await belfry.queue(hang, { bundle: { max: 5 }, concurrency: 1, perGroup: { ordered: false } });
  await queue.create({ id: "first" });
  const [first] = await queue.target.received();
  const days = [["sun", "mon", "tue", "wed", "thu", "fri", "sat"][(new Date().getUTCDay() + 3) % 7]];
  await queue.createAll([
    { id: "plain", group: "a", priority: 2 },
    { id: "leader", group: "b", priority: 5 },
    { id: "closed", group: "b", hours: { days, timezone: "UTC" } },
    { id: "expired", group: "b", expiresAfter: "1ms" },
  ]);
  await queue.create({ id: "urgent", group: "b", priority: 1 });
  await belfry.aTurnPasses();
  queue.target.answer = () => 200;
  first.response.end();
  expect((await queue.target.received(3)).map(idsIn)).toEqual([["first"], ["leader", "urgent"], ["plain"]]);
});

test("no body passes 4 MiB, however its items are escaped, and callbacks go alone", async () => {
  const callback = belfry.receiver.target();
  const queue = await belfry.queue(undefined, { bundle: { max: 100 }, onSuccess: { url: callback.url } });
  const body = "\x01".repeat(200_000);
  await queue.send("POST", "/pause");
  for (const group of [undefined, "g"]) await queue.createAll(together(8, () => ({ body, group })));
  await queue.send("POST", "/resume");
  await queue.counted({ succeeded: 16 });
  expect(Math.max(...queue.target.deliveries.map((one) => Buffer.byteLength(one.body)))).toBeLessThanOrEqual(
    4 * 1024 * 1024,
  );
  expect(queue.target.deliveries.filter(({ headers }) => headers["belfry-group"]).flatMap(idsIn)).toEqual(
    range(8).map(String),
  );
  await until(() => callback.deliveries.length === 16);
});

test("it is refused with pull, lease or a topic", async () => {
  const queue = await belfry.queue(undefined, { bundle: { max: 2 } });
  for (const settings of [{ pull: true, target: null }, { lease: "1m" }])
    expect(refusedFields(await queue.configure(settings, "PATCH"))).toEqual(["bundle"]);
  for (const max of [1, 1001])
    expect(refusedFields(await queue.configure({ bundle: { max } }, "PATCH"))).toEqual(["bundle.max"]);
});
