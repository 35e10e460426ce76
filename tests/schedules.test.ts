import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const runAtOf = ({ headers }) => Date.parse(headers["belfry-run-at"]);
const read = async (queue, id = "s") => (await queue.send("GET", `/schedules/${id}`)).body;

const belfry = useBelfry("standalone", { TZ: "Pacific/Chatham" });
const preview = (rule) => belfry.api.send("POST", "/v1/schedule-preview", rule);

/** Two occurrences of another schedule have come, so any that was due has had its turn. */
async function secondsPass() {
  const clock = await belfry.queue();
  await clock.schedule("clock", { every: "1s", maxRuns: 2, misfire: "all" });
  await clock.target.received(2);
}

test("each occurrence is an ordinary task, never early, and goes on after a failure until maxRuns", async () => {
  const queue = await belfry.queue(() => 500);
  const id = `é/${"x".repeat(197)}`;
  const payload = `{"n":130775545883395173,"s":"${"y".repeat(2000)}"}`;
  const created = await queue.schedule(
    id,
    `{"cron":"* * * * * *","maxRuns":3,"misfire":"all","tags":["t"],"retry":{"maxAttempts":1},"payload":${payload}}`,
  );
  expect([created.status, created.text.includes(payload)]).toEqual([201, true]);
  await queue.counted({ dead: 3 });
  const { deliveries } = queue.target;
  expect(deliveries.map(runAtOf).sort()).toEqual(range(3).map((n) => Date.parse(created.body.nextRunAt) + 1000 * n));
  expect(new Set(deliveries.map(({ headers }) => headers["webhook-id"])).size).toBe(3);
  for (const { latenessMs, body, headers } of deliveries)
    expect([latenessMs >= 0, body, headers["belfry-schedule-id"]]).toEqual([true, payload, encodeURIComponent(id)]);
  const ended = await read(queue, encodeURIComponent(id));
  expect(ended).toMatchObject({ runs: 3, nextRunAt: null });
  expect((await queue.get(ended.lastTaskId)).body).toMatchObject({
    scheduleId: id,
    runAt: ended.lastRunAt,
    state: "dead",
  });
  expect(await queue.list("tag=t")).toHaveLength(3);
  expect((await queue.redrive(ended.lastTaskId)).status).toBe(200);
});

test("a PUT keeps the place of an unchanged rule, takes a reply back, and never undoes a pause", async () => {
  const queue = await belfry.queue();
  const { body: first } = await queue.schedule("s", { every: "1h", payload: 1 });
  expect(Date.parse(first.nextRunAt) - Date.parse(first.createdAt)).toBe(3_600_000);
  expect(await queue.schedule("s", first)).toMatchObject({ status: 200, body: first });
  expect((await queue.schedule("s", { every: "1h", payload: 2 })).body).toEqual({ ...first, payload: 2 });
  await queue.send("POST", "/schedules/s/pause");
  expect((await queue.schedule("s", { every: "1s", payload: 3, paused: false })).body).toMatchObject({
    paused: true,
    nextRunAt: null,
  });
  await secondsPass();
  const resumedAtMs = Date.now();
  await queue.send("POST", "/schedules/s/resume");
  const [delivery] = await queue.target.received();
  expect([delivery.body, runAtOf(delivery) >= resumedAtMs - 5]).toEqual(["3", true]);
  await queue.schedule("s", { every: "1s", payload: 4 });
  const changedAtMs = Date.now();
  expect((await until(() => queue.target.deliveries.find((one) => runAtOf(one) > changedAtMs))).body).toBe("4");
  await queue.send("DELETE", "/schedules/s");
});

test("a schedule that is paused or deleted while an occurrence runs stays so", async () => {
  const queue = await belfry.queue(hang);
  for (const id of ["paused", "deleted"]) await queue.schedule(id, { every: "1s" });
  await queue.target.received(2);
  await Promise.all([queue.send("POST", "/schedules/paused/pause"), queue.send("DELETE", "/schedules/deleted")]);
  const answeredAtMs = Date.now();
  queue.target.answer = () => 200;
  for (const { response } of queue.target.deliveries) response.end();
  await secondsPass();
  expect(queue.target.deliveries.filter((one) => runAtOf(one) > answeredAtMs)).toEqual([]);
  expect([(await read(queue, "paused")).paused, (await read(queue, "deleted")).code]).toEqual([
    true,
    "schedule_not_found",
  ]);
});

test("with overlap skip, nothing is created while the last occurrence is unfinished", async () => {
  const queue = await belfry.queue(hang);
  await queue.schedule("s", { every: "1s", overlap: "skip", maxRuns: 2 });
  const [first] = await queue.target.received();
  await until(async () => Date.parse((await read(queue)).nextRunAt) > runAtOf(first) + 2000);
  expect((await read(queue)).runs).toBe(1);
  queue.target.answer = () => 200;
  first.response.end();
  await queue.counted({ succeeded: 2 });
});

test("a trigger runs it now, each time, and an occurrence obeys its queue's pause and spread", async () => {
  const queue = await belfry.queue(undefined, { spread: "300d" });
  const { body: before } = await queue.schedule("s", { cron: "@yearly", maxRuns: 1, body: "hello" });
  await queue.send("POST", "/pause");
  const triggered = await Promise.all(range(5).map(() => queue.send("POST", "/schedules/s/trigger")));
  expect(new Set(triggered.map(({ body }) => body.id)).size).toBe(5);
  await queue.counted({ overdue: 5 });
  await queue.send("POST", "/resume");
  expect((await queue.target.received(5))[0].body).toBe("hello");
  expect(await read(queue)).toMatchObject({ nextRunAt: before.nextRunAt, runs: 0 });

  await queue.schedule("spread", { every: "1s", maxRuns: 2, misfire: "all" });
  await queue.counted({ scheduled: 2 });
  const offsets = (await queue.list("state=scheduled")).map(
    ({ runAt, nextAttemptAt }) => Date.parse(nextAttemptAt) - Date.parse(runAt),
  );
  expect([offsets[0] > 0, offsets[1]]).toEqual([true, offsets[0]]);
});

test("batches, tags, the forecast, the quota and the queue's deletion all know of schedules", async () => {
  const queue = await belfry.queue();
  const one = (n) => ({
    id: `s${String(n).padStart(3, "0")}`,
    cron: "0 9 * * *",
    timezone: "Asia/Tokyo",
    startAt: "2090-01-01 00:00",
    tags: [`t${n % 2}`],
  });
  const schedules = [
    ...range(300).map(one),
    one(0),
    { ...one(1), tags: ["t0"] },
    { cron: "@daily" },
    { id: "bad", cron: "x" },
  ];
  const { body } = await queue.send("POST", "/schedules/batch", { schedules });
  expect(body).toMatchObject({ created: 300, duplicates: 1, replaced: 1, failed: 2 });
  expect((await queue.schedules("limit=70")).map(({ id }) => id)).toEqual(range(300).map((n) => one(n).id));
  expect(await queue.schedules("tag=t1")).toHaveLength(149);
  const { steps } = (await queue.send("GET", "/forecast?from=2089-12-31T00:00Z&to=2090-01-03T00:00Z&step=1d")).body;
  expect(steps.map(({ count }) => count)).toEqual([0, 300, 0]);
  expect((await queue.configure({ maxTasks: 300 }, "PATCH")).body.schedules).toBe(300);
  expect([
    (await queue.schedule("more", { every: "1d" })).status,
    (await queue.schedule("s000", { every: "1d" })).status,
  ]).toEqual([429, 200]);
  expect((await queue.send("POST", "/schedules/delete", { tag: "t0" })).body).toEqual({ count: 150, hasMore: false });
  expect((await queue.send("POST", "/schedules/delete", { ids: ["s003", "s002"] })).body.count).toBe(1);
  expect([(await queue.send("DELETE", "")).status, (await queue.send("DELETE", "?force=true")).status]).toEqual([
    409, 200,
  ]);
  await queue.configure({});
  expect(await queue.schedules()).toEqual([]);
});

test("the preview follows the rule's zone, and not the host's", async () => {
  const next = async (rule) => (await preview({ count: 2, ...rule })).body.next.map((time) => time.slice(0, 16));
  expect(await next({ cron: "0 0 * * *", timezone: "America/Santiago", after: "2027-09-04T12:00Z" })).toEqual([
    "2027-09-05T04:00",
    "2027-09-06T03:00",
  ]);
  expect(await next({ cron: "30 2 * * *", after: "2033-03-12T12:00Z" })).toEqual([
    "2033-03-13T02:30",
    "2033-03-14T02:30",
  ]);
  expect(
    await next({
      rrule: "FREQ=MINUTELY",
      startAt: "1997-09-02T09:00:00",
      timezone: "America/New_York",
      after: "2033-01-01T00:00Z",
    }),
  ).toEqual(["2033-01-01T00:01", "2033-01-01T00:02"]);
  expect(await next({ every: "90m", startAt: "2033-01-01T00:00Z", endAt: "2033-01-01T01:00Z" })).toEqual([
    "2033-01-01T00:00",
  ]);
});

test("a rule that is malformed or never fires is refused with its field, and stores nothing", async () => {
  const queue = await belfry.queue();
  for (const [rule, path] of [
    [{}, "cron"],
    [{ cron: "0 0 30 2 *" }, "cron"],
    [{ rrule: "FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30" }, "rrule"],
    [{ rrule: "FREQ=DAILY;COUNT=2", startAt: "2020-01-01T00:00Z" }, "rrule"],
    [{ rrule: "FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU;BYMONTHDAY=2", timezone: "Europe/Paris" }, "rrule"],
    [{ cron: "@daily", every: "1h" }, "every"],
    [{ every: "10ms" }, "every"],
    [{ every: "1h", timezone: "Mars/Olympus" }, "timezone"],
    [{ every: "1h", endAt: "2020-01-01T00:00Z" }, "endAt"],
    [{ every: "1h", runAt: "2090-01-01T00:00Z" }, "runAt"],
    [{ every: "1h", misfire: "never" }, "misfire"],
  ])
    expect(refusedFields(await queue.schedule("s", rule)), JSON.stringify(rule)).toEqual([path]);
  expect(await queue.schedules()).toEqual([]);
});
