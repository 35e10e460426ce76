import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "a-key-for-the-tests-of-after" });

const LATER = { delay: "1h" };
const idsOf = (items) => items.map(({ id }) => id);
const refusing =
  (...ids) =>
  ({ id }) =>
    ids.includes(id) ? 410 : 200;
const runNow = (queue, id) => queue.move(id, { delay: "0s" });

async function expectWaiting(queue, id, memberId) {
  await belfry.aTurnPasses();
  expect((await queue.get(id)).body).toMatchObject({
    state: "scheduled",
    waitingOn: "tasks",
    waitingFor: { id: memberId },
  });
}

test("a task waits for ids of another queue and group, is not overdue meanwhile, and then for its delay", async () => {
  const [rows, reports] = [await belfry.queue(), await belfry.queue()];
  await rows.createAll([
    { id: "a", group: "g" },
    { id: "b", group: "g", ...LATER },
  ]);
  const after = { queue: rows.name, group: "g", ids: ["a", "b"], delay: "300ms" };
  expect((await reports.create({ id: "report", after })).body).toMatchObject({ after, waitingOn: "tasks" });
  await expectWaiting(reports, "report", "b");
  expect((await reports.get("report")).body.waitingFor).toEqual({ queue: rows.name, group: "g", id: "b" });
  expect(await reports.counts()).toMatchObject({ scheduled: 1, overdue: 0 });

  await rows.send("PATCH", "/tasks/b?group=g", { delay: "0s" });
  const [{ atMs, headers }] = await reports.target.received();
  const { finishedAt } = (await rows.send("GET", "/tasks/b?group=g")).body;
  expect([atMs - Date.parse(finishedAt) >= 300, headers["belfry-after-failed"]]).toEqual([true, undefined]);
});

test("a tag's members are those before it in its batch, and a tag shows its progress", async () => {
  const queue = await belfry.queue();
  await queue.createAll([
    ...range(700).map((id) => ({ id, tags: ["run/1"], ...(id === 350 && LATER) })),
    { id: "report", tags: ["run/1"], after: { tag: "run/1" } },
    { id: "notify", tags: ["run/1"], after: { tag: "run/1" } },
    { id: "stranger", tags: ["run/1"], ...LATER },
    { id: "free", after: { tag: "nobody has this" } },
  ]);
  await queue.counted({ succeeded: 700 });
  await expectWaiting(queue, "report", "350");
  const counts = { scheduled: 4, running: 0, succeeded: 699, dead: 0, cancelled: 0, expired: 0 };
  expect((await queue.send("GET", "/tags/run%2F1")).body).toEqual({ counts, exact: true });
  await runNow(queue, "350");
  expect(idsOf(await queue.target.received(703)).slice(-3)).toEqual(["350", "report", "notify"]);
});

test("a chain in one batch runs in order, and many tasks can wait for one", async () => {
  const queue = await belfry.queue();
  await queue.createAll(range(40).map((id) => ({ id, ...(id === 0 ? LATER : { after: { ids: [id - 1] } }) })));
  await queue.createAll(range(600).map((n) => ({ id: `w${n}`, after: { ids: [39] } })));
  await runNow(queue, "0");
  expect(idsOf(await queue.target.received(640)).slice(0, 40)).toEqual(range(40).map(String));
});

test("a failure ends a waiter at once and is named, and a redrive makes it wait again", async () => {
  const callback = belfry.receiver.target();
  const queue = await belfry.queue(refusing("bad"), { onFailure: { url: callback.url } });
  await queue.createAll([
    { id: "bad", tags: ["t"], ...LATER },
    { id: "slow", tags: ["t"], ...LATER },
    { id: "report", tags: ["t"], after: { tag: "t" } },
    { id: "notify", tags: ["t"], after: { ids: ["report"] } },
  ]);
  await runNow(queue, "bad");
  const died = { endReason: "dependency", attempts: 0, waitingFor: { queue: queue.name, id: "bad" } };
  expect(await queue.reaches("report", "dead")).toMatchObject(died);
  expect((await queue.reaches("notify", "dead")).waitingFor.id).toBe("report");
  await callback.received(3);
  expect((await queue.create({ id: "late", after: { ids: ["bad"] } })).body).toMatchObject({ state: "dead", ...died });
  expect((await queue.redrive("report")).body).toMatchObject({ state: "dead", ...died });

  queue.target.answer = () => 200;
  expect((await queue.send("POST", "/tasks/redrive", { state: "dead" })).body).toEqual({ count: 4, hasMore: false });
  await expectWaiting(queue, "report", "slow");
  await runNow(queue, "slow");
  await queue.counted({ succeeded: 5 });
});

test("a bulk redrive leaves a waiter whose member stays failed, and comes to an end", async () => {
  const queue = await belfry.queue();
  await queue.createAll([{ id: "a", ...LATER }, ...range(5).map((id) => ({ id, after: { ids: ["a"] } }))]);
  await queue.cancel("a");
  await queue.counted({ dead: 5 });
  const replies = [];
  for (const _ of range(3))
    replies.push((await queue.send("POST", "/tasks/redrive", { state: "dead", limit: 2 })).body);
  expect(replies).toEqual([true, true, false].map((hasMore) => ({ count: 0, hasMore })));
});

test("with always it runs once all have ended, and is told how many failed, whatever was purged", async () => {
  const [queue, pulled] = [await belfry.queue(refusing("early", "dead")), await belfry.pullQueue()];
  const members = [{ id: "early" }, ...["dead", "cancelled", "fine"].map((id) => ({ id, ...LATER }))];
  await queue.createAll(members.map((task) => ({ ...task, tags: ["t"] })));
  await queue.reaches("early", "dead");
  await queue.create({ id: "report", after: { tag: "t", always: true } });
  await pulled.create({ after: { queue: queue.name, ids: idsOf(members), always: true } });
  await Promise.all([runNow(queue, "dead"), queue.cancel("cancelled")]);
  await queue.counted({ dead: 2 });
  for (const state of ["dead", "cancelled"]) await queue.send("POST", "/tasks/purge", { state });
  await expectWaiting(queue, "report", "fine");
  await runNow(queue, "fine");
  expect((await queue.target.received(4))[3].headers["belfry-after-failed"]).toBe("3");
  expect((await pulled.take())[0].afterFailed).toBe(3);
});

test("trimming strands no waiter, and a purged failure is no success at a redrive", async () => {
  const queue = await belfry.queue(undefined, { retention: "0s" });
  await queue.createAll([
    { id: "a", ...LATER },
    { id: "b", ...LATER },
  ]);
  const [first, second] = [{ ids: ["a"] }, { ids: ["a", "b"] }].map((after, id) => ({ id, after, ...LATER }));
  await queue.createAll([first, second]);
  await runNow(queue, "a");
  await until(async () => (await queue.get("a")).status === 404);
  await until(async () => (await queue.get("0")).body.waitingOn === undefined);
  expect((await queue.create(first)).status).toBe(200);
  await queue.cancel("b");
  await queue.reaches("1", "dead");
  await until(async () => (await queue.get("b")).status === 404);
  expect((await queue.redrive("1")).body).toMatchObject({
    code: "after_unknown",
    detail: expect.stringContaining('"b"'),
  });
  await queue.create({ id: "b", ...LATER });
  expect((await queue.redrive("1")).body).toMatchObject({ waitingOn: "tasks", waitingFor: { id: "b" } });
});

test("a redrive waits for a member that was repaired, and knows of every failure that was purged", async () => {
  const queue = await belfry.queue();
  const inGroup = (id) => ({ id, group: "g", tags: ["t"], ...LATER });
  await queue.createAll([
    ...["a", "b", "c"].map(inGroup),
    { id: "step", tags: ["t"], after: { group: "g", ids: ["a"] } },
  ]);
  await queue.create({ id: "report", after: { tag: "t" } });
  await queue.cancel("a", "?group=g");
  await queue.counted({ dead: 2 });
  await queue.cancel("b", "?group=g");
  await queue.send("POST", "/tasks/purge", { state: "cancelled", ids: ["b"] });
  await queue.create({ ...inGroup("a"), delay: "0s" });
  await queue.put("step", { tags: ["t"], after: { group: "g", ids: ["a"] }, ...LATER });
  expect((await queue.redrive("report")).body.detail).toContain('"g/b"');

  await queue.create({ ...inGroup("b"), delay: "0s" });
  await queue.send("PATCH", "/tasks/c?group=g", { delay: "0s" });
  await queue.counted({ succeeded: 3 });
  await until(async () => (await queue.redrive("report")).status === 200);
  await expectWaiting(queue, "report", "step");
});

test("a waiter that is replaced again and again leaves no watches behind", async () => {
  const queue = await belfry.queue();
  await queue.create({ id: "member", group: "g", tags: ["t"], ...LATER });
  for (const n of range(300))
    expect((await queue.put("w", { group: "g", tags: ["t"], after: { tag: "t" }, payload: n })).status).toBeLessThan(
      300,
    );
});

test("it follows a member that is replaced, even by one without the tag", async () => {
  const queue = await belfry.queue();
  await queue.createAll([
    { id: "a", tags: ["t"], ...LATER },
    { id: "report", after: { tag: "t" } },
  ]);
  await queue.put("a", { delay: "2h" });
  await expectWaiting(queue, "report", "a");
  await queue.put("a", {});
  expect(idsOf(await queue.target.received(2))).toEqual(["a", "report"]);
});

test("a replaced waiter hears no more of its old members, and none waits for itself by its tag", async () => {
  const queue = await belfry.queue();
  await queue.createAll([
    { id: "old", ...LATER },
    { id: "new", tags: ["t"], ...LATER },
    { id: "w", tags: ["t"], after: { ids: ["old"] } },
  ]);
  await queue.put("w", { tags: ["t"], after: { tag: "t" } });
  await queue.cancel("old");
  await expectWaiting(queue, "w", "new");
  await runNow(queue, "new");
  await queue.reaches("w", "succeeded");
});

test("deleting a queue counts as cancelling its tasks, whatever a new queue of that name has", async () => {
  const [rows, reports] = [await belfry.queue(), await belfry.queue()];
  await rows.createAll(range(20).map((id) => ({ id, tags: ["t"], ...LATER })));
  await reports.createAll([
    { id: "strict", after: { queue: rows.name, ids: [3] } },
    { id: "always", after: { queue: rows.name, tag: "t", always: true } },
  ]);
  await rows.send("DELETE", "?force=true");
  await rows.create({ id: 3, target: { url: rows.target.url } });
  expect((await reports.reaches("strict", "dead")).waitingFor.id).toBe("3");
  expect((await reports.target.received())[0].headers["belfry-after-failed"]).toBe("20");
});

test("a waiter holds up nothing in its group, is listed and cancelled with it, and keeps its priority and hours", async () => {
  const queue = await belfry.queue();
  const closed = {
    days: [["sun", "mon", "tue", "wed", "thu", "fri", "sat"][(new Date().getUTCDay() + 3) % 7]],
    timezone: "UTC",
  };
  await queue.createAll([
    { id: "gate", ...LATER },
    { id: "waiter", group: "g", priority: 1, hours: closed, after: { ids: ["gate"] } },
    { id: "other", group: "g", after: { ids: ["gate"] }, delay: "2h" },
    { id: "free", group: "g" },
  ]);
  await queue.counted({ succeeded: 1 });
  expect(idsOf(await queue.list("group=g&state=scheduled")).sort()).toEqual(["other", "waiter"]);
  await runNow(queue, "gate");
  await until(async () => (await queue.send("GET", "/tasks/waiter?group=g")).body.waitingOn === "hours");
  expect((await queue.send("POST", "/tasks/cancel", { group: "g" })).body.count).toBe(2);
});

test("a PUT or a redrive that would close a cycle is refused, also when two race", async () => {
  const [one, other] = [await belfry.queue(), await belfry.queue()];
  await one.create({ id: "a", ...LATER });
  await other.create({ id: "b", after: { queue: one.name, ids: ["a"] } });
  await one.create({ id: "c", tags: ["t"], after: { queue: other.name, ids: ["b"] } });
  for (const after of [{ ids: ["a"] }, { ids: ["c"] }, { tag: "t" }])
    expect((await one.put("a", { after })).body.code).toBe("after_cycle");
  expect((await one.get("a")).body.after).toBeUndefined();

  await other.cancel("b");
  await one.reaches("c", "dead");
  await other.put("b", { ...LATER, after: { queue: one.name, ids: ["c"], always: true } });
  expect((await one.redrive("c")).body.code).toBe("after_cycle");

  const pairs = range(10).map((n) => [`x${n}`, `y${n}`]);
  await one.createAll(pairs.flat().map((id) => ({ id, ...LATER })));
  for (const [x, y] of pairs) {
    const replies = await Promise.all([one.put(x, { after: { ids: [y] } }), one.put(y, { after: { ids: [x] } })]);
    expect(replies.map(({ status }) => status)).toContain(409);
    await until(async () => (await one.list(`ids=${x},${y}`)).some(({ waitingOn }) => waitingOn !== "tasks"));
  }
});

test("an unknown id, a queue that the key cannot read, and an unclear after are refused", async () => {
  const [queue, hidden] = [await belfry.queue(), await belfry.queue()];
  const { body } = await queue.send("POST", "/tasks/batch", {
    tasks: [{ id: "a", after: { ids: ["b"] } }, { id: "b" }],
  });
  expect(body.results.map(({ status, error }) => error?.code ?? status)).toEqual(["after_unknown", 201]);
  const key = await belfry.admin.send("POST", "/v1/keys", { name: "k", queues: [queue.name], access: "write" });
  const limited = belfry.api.as(key.body.secret).queue(queue.name);
  expect((await limited.create({ after: { queue: hidden.name, tag: "t" } })).status).toBe(403);
  for (const [path, after] of [
    ["after", {}],
    ["after.ids", { ids: [] }],
    ["after.ids", { ids: range(101) }],
    ["after.tag", { ids: ["b"], tag: "t" }],
    ["after.group", { tag: "t", group: "g" }],
  ])
    expect(refusedFields(await queue.create({ after }))).toEqual([path]);
  expect(refusedFields(await queue.schedule("s", { every: "1h", after: { tag: "t" } }))).toEqual(["after"]);
});
