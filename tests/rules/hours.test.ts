import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { afterEach, beforeEach, expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_TEST_CLOCK: "true" });

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const DAYTIME = { from: "09:00", to: "20:00", timezone: "UTC" };
const idsOf = (items) => items.map(({ id }) => id);

let mondayMs;
/** Hours from the start of the test's Monday, in UTC. */
const at = (hours) => new Date(mondayMs + hours * HOUR_MS).toISOString();
async function advanceTo(hours) {
  const reply = await belfry.api.send("POST", "/v1/clock/advance", { to: at(hours) });
  expect(reply.status, reply.text).toBe(200);
}
const startsOf = async (queue, id) =>
  (await queue.get(id)).body.history.map(
    ({ startedAt }) => Math.round((Date.parse(startedAt) - mondayMs) / 60_000) / 60,
  );

beforeEach(async () => {
  const nowMs = Date.parse((await belfry.api.send("GET", "/v1/clock")).body.now);
  mondayMs = (Math.floor(nowMs / (7 * DAY_MS)) + 1) * 7 * DAY_MS + 4 * DAY_MS;
  await advanceTo(0);
});
afterEach(async () => {
  for (const { name } of await belfry.api.pages("/v1/queues?"))
    await belfry.api.queue(name).send("DELETE", "?force=true");
});

test("a held task shows its opening, is not overdue, is forecast there, and starts then", async () => {
  const queue = await belfry.queue(undefined, { hours: DAYTIME, retention: "7d" });
  const held = { waitingOn: "hours", nextAttemptAt: at(9) };
  expect((await queue.create({ id: "a" })).body).toMatchObject(held);
  await queue.create({ id: "closing", runAt: at(20) });
  await queue.create({ id: "open", runAt: at(19.5) });
  expect((await queue.get("a")).body).toMatchObject(held);
  expect(await queue.counts()).toMatchObject({ scheduled: 3, overdue: 0 });
  const { steps } = (await queue.send("GET", `/forecast?from=${at(0)}&to=${at(48)}&step=1h`)).body;
  expect(steps.flatMap(({ count }, hour) => (count ? hour : []))).toEqual([9, 19, 33]);

  await advanceTo(48);
  expect(await Promise.all(["a", "open", "closing"].map((id) => startsOf(queue, id)))).toEqual([[9], [19.5], [33]]);
});

test("they hold retries, snoozes, redrives, occurrences and takes", async () => {
  const answer = ({ id, attempt, response }) => {
    if (id === "snoozed" && queue.target.deliveries.filter((one) => one.id === id).length === 1)
      return void response.writeHead(200, { "belfry-snooze": "1h" }).end();
    return id === "retried" && attempt === 1 ? 500 : id === "redriven" ? 410 : 200;
  };
  const queue = await belfry.queue(answer, { hours: DAYTIME, retry: { delays: ["1h"] } });
  const pulled = await belfry.pullQueue({ hours: DAYTIME });
  await queue.createAll(["retried", "snoozed", "redriven"].map((id) => ({ id, runAt: at(19.5) })));
  await pulled.create({ id: "untaken", runAt: at(19.5) });
  await queue.schedule("nightly", { cron: "0 22 * * *", hours: { from: "07:00", to: "08:00", timezone: "UTC" } });
  await advanceTo(21);
  expect((await queue.redrive("redriven")).body).toMatchObject({ waitingOn: "hours", nextAttemptAt: at(33) });
  expect(await pulled.take({ wait: "0s" })).toEqual([]);
  expect((await pulled.get("untaken")).body.waitingOn).toBe("hours");

  await advanceTo(34);
  const [{ id: occurrence }] = await queue.list("scheduleId=nightly");
  const starts = await Promise.all(["retried", "snoozed", "redriven", occurrence].map((id) => startsOf(queue, id)));
  expect(starts).toEqual([[19.5, 33], [33], [19.5, 33], [31]]);
  expect(idsOf(await pulled.take())).toEqual(["untaken"]);
});

test("a backlog that a rate is draining stops at closing time, and is then not overdue", async () => {
  const queue = await belfry.queue(undefined, { hours: DAYTIME, rate: { limit: 1, per: "20m" }, retention: "7d" });
  await queue.createAll(range(100).map((id) => ({ id, runAt: at(19.1) })));
  await advanceTo(32);
  expect(await queue.counts()).toMatchObject({ succeeded: 3, scheduled: 97, overdue: 0 });
  await advanceTo(33.5);
  expect(await queue.counts()).toMatchObject({ succeeded: 5, overdue: 95 });
  expect((await queue.send("GET", "")).body.oldestOverdueAt).toBe(at(33));
});

test("they combine field by field, a zone alone holds nothing, and a night belongs to the day on which it begins", async () => {
  const queue = await belfry.pullQueue({ hours: DAYTIME });
  await queue.send("PUT", "/groups/night", { hours: { from: "22:00", to: "02:00", days: ["tue"], timezone: "UTC" } });
  const openingOf = async (task, to = queue) => (await to.create(task)).body.nextAttemptAt;
  expect(await openingOf({ hours: { timezone: "Asia/Kolkata" } })).toBe(at(3.5));
  expect(await openingOf({ hours: { days: ["sat", "sun"] } })).toBe(at(5 * 24 + 9));
  expect(await openingOf({ group: "night", runAt: at(25) })).toBe(at(46));
  expect(await openingOf({ group: "night", runAt: at(49) })).toBeUndefined();
  expect(await openingOf({ group: "night", runAt: at(30), hours: { timezone: "+02:00" } })).toBe(at(44));
  expect(await openingOf({ hours: { timezone: "Asia/Kolkata" } }, await belfry.pullQueue())).toBeUndefined();
});

test("at the opening tasks go by priority and then by runAt, and a spread counts from then", async () => {
  const queue = await belfry.pullQueue({ hours: DAYTIME });
  const tasks = range(30).map((n) => ({ id: `t${n}`, runAt: at(8 - n / 10), priority: n % 10 === 0 ? 2 : 3 }));
  await queue.createAll(tasks);
  const spread = await belfry.queue(undefined, { hours: { ...DAYTIME, to: "10:00" }, spread: "3h" });
  await spread.createAll(range(20).map((id) => ({ id })));
  await advanceTo(10);
  const inOrder = tasks.toReversed().sort((a, b) => a.priority - b.priority);
  const taken = [];
  for (const _ of tasks) taken.push(...(await queue.take()));
  expect(idsOf(taken)).toEqual(idsOf(inOrder));
  const starts = (await Promise.all(range(20).map((id) => startsOf(spread, id)))).flat();
  expect([Math.min(...starts) >= 9, Math.max(...starts) <= 10, new Set(starts).size > 10]).toEqual([true, true, true]);
});

test("a held task holds an ordered group's line, and no other group's", async () => {
  const queue = await belfry.queue();
  await queue.send("PUT", "/groups/loose", { ordered: false });
  const pairIn = (group) => [
    { id: `${group} held`, group, hours: DAYTIME },
    { id: `${group} free`, group },
  ];
  await queue.createAll([...pairIn("ordered"), ...pairIn("loose")]);
  await advanceTo(8);
  expect(idsOf(queue.target.deliveries)).toEqual(["loose free"]);
  expect((await queue.send("GET", "/groups/ordered")).body).toMatchObject({
    nextTaskId: "ordered held",
    waitingOn: "hours",
  });
  await advanceTo(10);
  expect(idsOf(queue.target.deliveries).filter((id) => id.startsWith("ordered"))).toEqual([
    "ordered held",
    "ordered free",
  ]);
  await queue.counted({ succeeded: 4 });
});

test("in a group with no order, a zone that is open passes those that are closed, also once the order is ended", async () => {
  const queue = await belfry.queue(undefined, { hours: DAYTIME });
  await queue.createAll([
    { id: "closed", group: "g" },
    { id: "open", group: "g", hours: { timezone: "Asia/Tokyo" } },
  ]);
  await queue.configure({ perGroup: { ordered: false } }, "PATCH");
  await advanceTo(8);
  expect(idsOf(queue.target.deliveries)).toEqual(["open"]);
});

test("a change applies to tasks that wait, and one expires only once its expiry has passed", async () => {
  const queue = await belfry.queue(undefined, { hours: DAYTIME });
  await queue.createAll([
    { id: "brief", expiresAfter: "1h" },
    { id: "saved", expiresAfter: "3h" },
    { id: "noon", runAt: at(12) },
    ...range(300).map((id) => ({ id, group: id % 3 ? undefined : `g${id % 2}` })),
  ]);
  await advanceTo(2);
  expect(await queue.counts()).toMatchObject({ expired: 1, succeeded: 0, overdue: 0 });
  await queue.configure({ hours: { ...DAYTIME, from: "01:00", to: "11:00" } }, "PATCH");
  await queue.counted({ succeeded: 301 });
  await until(async () => (await queue.get("noon")).body.nextAttemptAt === at(25));

  await queue.send("PUT", "/groups/g0", { hours: { days: ["sun"] } });
  await queue.createAll(["x", "y"].map((id) => ({ id, group: "g0" })));
  expect((await queue.list("group=g0&state=scheduled")).map(({ waitingOn }) => waitingOn)).toEqual(["hours", "hours"]);
  await queue.send("DELETE", "/groups/g0");
  await queue.counted({ succeeded: 303 });
});

test("years later, a poller renews the zone's table", async () => {
  const queue = await belfry.queue(undefined, { hours: { ...DAYTIME, timezone: "Asia/Tokyo" }, retention: "7d" });
  const inYears = 24 * 7 * 52 * 4;
  await queue.create({ id: "a", runAt: at(inYears + 12) });
  await advanceTo(inYears + 48);
  expect(await startsOf(queue, "a")).toEqual([inYears + 24]);
});

test("hours are read as people write them, and refused where they could mean two things", async () => {
  const queue = await belfry.pullQueue();
  const typed = { from: "9am", to: "5:30 PM", days: ["Friday", "MON", "mon"], timezone: "utc" };
  const { hours } = (await queue.configure({ hours: typed }, "PATCH")).body;
  expect(hours).toEqual({ from: "09:00", to: "17:30", days: ["mon", "fri"], timezone: "UTC" });
  for (const [path, given] of [
    ["timezone", { from: "09:00", to: "20:00" }],
    ["to", { from: "09:00", timezone: "UTC" }],
    ["from", { to: "09:00", timezone: "UTC" }],
    ["to", { ...DAYTIME, to: "09:00" }],
    ["to", { ...DAYTIME, to: "8" }],
    ["to", { ...DAYTIME, to: "23:59:59" }],
    ["to", { ...DAYTIME, to: "24:01" }],
    ["from", { ...DAYTIME, from: "24:00" }],
    ["days.0", { days: [1] }],
    ["days", { days: [] }],
    ["timezone", { timezone: "CST" }],
  ])
    expect(refusedFields(await queue.create({ hours: given })), JSON.stringify(given)).toContain(`hours.${path}`);
  expect(refusedFields(await queue.configure({ hours: { days: ["mon"] } }, "PATCH"))).toEqual(["hours.timezone"]);
});
