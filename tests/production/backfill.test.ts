import { command } from "@belfry/tests/command";
import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");
const run = async (...args) => (await command([...args, "--json"], { BELFRY_URL: belfry.api.url })).json;
const backfill = (queue, stretch, id = "s") => queue.send("POST", `/schedules/${id}/backfill`, stretch);
const timesOf = ({ target }) => target.deliveries.map(({ headers }) => headers["belfry-run-at"]).sort();

test("backfilling twice creates each occurrence once, in the schedule's zone, and leaves the schedule as it is", async () => {
  const queue = await belfry.queue();
  const payload = "x".repeat(2000);
  const { body } = await queue.schedule("s", { cron: "0 9 * * *", timezone: "Europe/Berlin", payload, paused: true });
  const stretch = { from: "2025-03-29 09:00", to: "2025-03-31 09:00" };
  expect((await backfill(queue, { ...stretch, dryRun: true })).body).toEqual({ count: 3, hasMore: false });
  expect((await backfill(queue, { from: stretch.from, to: stretch.from })).body.count).toBe(1);
  const racing = await Promise.all([backfill(queue, stretch), backfill(queue, stretch)]);
  expect(racing.map(({ body }) => body.count).sort()).toEqual([0, 2]);
  await queue.counted({ succeeded: 3, scheduled: 0 });
  expect((await backfill(queue, stretch)).body).toEqual({ count: 0, hasMore: false });
  expect(timesOf(queue)).toEqual(["2025-03-29T08:00:00.000Z", "2025-03-30T07:00:00.000Z", "2025-03-31T07:00:00.000Z"]);
  expect(queue.target.deliveries[0].body).toBe(JSON.stringify(payload));
  expect((await queue.send("GET", "/schedules/s")).body).toEqual(body);
});

test("a long stretch takes several requests, and ends even where its tasks are not kept", async () => {
  const queue = await belfry.queue(undefined, { retention: "1ms" });
  await queue.schedule("s", { every: "1m", startAt: "2025-01-01T00:00Z", paused: true });
  const stretch = ["--from", "2024-01-01T00:00Z", "--to", "2025-01-02T23:59Z"];
  expect(await run("schedules", "backfill", "s", "-q", queue.name, ...stretch)).toEqual({
    count: 2880,
    hasMore: false,
  });
  await queue.counted({ scheduled: 0, running: 0 });
  expect([timesOf(queue).length, new Set(timesOf(queue)).size]).toEqual([2880, 2880]);
});

test("an interval reaches back in step with itself, and a group's occurrences come in order", async () => {
  const queue = await belfry.queue();
  const nextMs = Date.parse((await queue.schedule("s", { every: "1h", group: "g" })).body.nextRunAt);
  await queue.send("POST", "/schedules/s/backfill?group=g", { from: nextMs - 4.5 * 3_600_000, to: Date.now() + 1000 });
  const deliveries = await queue.target.received(4);
  expect(deliveries.map(({ headers }) => (nextMs - Date.parse(headers["belfry-run-at"])) / 3_600_000)).toEqual([
    4, 3, 2, 1,
  ]);
});

test("a stretch that is not past, an rrule before its start and a full queue are refused", async () => {
  const queue = await belfry.queue();
  await queue.schedule("s", { cron: "0 0 1 1 *" });
  await queue.schedule("r", { rrule: "FREQ=YEARLY" });
  const [from, to] = ["2021-01-01T00:00Z", "2022-01-01T00:00Z"];
  for (const stretch of [{ from }, { from: to, to: from }, { from, to: "2090-01-01T00:00Z" }])
    expect(refusedFields(await backfill(queue, stretch))).toEqual(["to"]);
  expect(refusedFields(await backfill(queue, { from, to }, "r"))).toEqual(["from"]);
  expect((await backfill(queue, { from, to }, "none")).body.code).toBe("schedule_not_found");
  await queue.configure({ maxTasks: 2 }, "PATCH");
  expect((await backfill(queue, { from, to })).body.code).toBe("queue_full");
});

test("the filter finds tasks by their last error and by their schedule", async () => {
  const replies = { 0: [503, "Database is down"], 1: [404, "no such order"], 2: [503, "busy"] };
  const answer = ({ id, response }) =>
    replies[id] ? void response.writeHead(replies[id][0]).end(replies[id][1]) : 200;
  const queue = await belfry.queue(answer, { retry: { maxAttempts: 1 } });
  await queue.createAll(range(3).map((id) => ({ id })));
  for (const id of ["s", "x:s"])
    await queue.schedule(id, { every: "1d" }).then(() => queue.send("POST", `/schedules/${id}/trigger`));
  await queue.counted({ dead: 3, succeeded: 2 });
  const ids = async (query) => (await queue.list(query)).map(({ id }) => id).sort();
  expect([await ids("error=503"), await ids("error=database%20IS"), await ids("error=nothing")]).toEqual([
    ["0", "2"],
    ["0"],
    [],
  ]);
  expect(await run("tasks", "list", "-q", queue.name, "--schedule-id", "s")).toMatchObject([{ scheduleId: "s" }]);
  expect((await run("tasks", "purge", "-q", queue.name, "--state", "dead", "--error", "no such")).count).toBe(1);
});
