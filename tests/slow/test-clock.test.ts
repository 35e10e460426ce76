import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { startService } from "@belfry/tests/processes";
import { range } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_TEST_CLOCK: "true" });
const real = useBelfry("standalone");

const DAY_MS = 86_400_000;
const advance = (goal) => belfry.api.send("POST", "/v1/clock/advance", goal);
const nowMs = async () => Date.parse((await belfry.api.send("GET", "/v1/clock")).body.now);

test("30 days of dunning, with retries and a daily schedule, are delivered in order by one advance", async () => {
  const queue = await belfry.queue(({ id, attempt }) => (id === "charge" && attempt < 4 ? 500 : 200));
  const [secret] = await queue.secrets();
  const startMs = await nowMs();
  const day = (days) => new Date(startMs + days * DAY_MS);
  await queue.schedule("report", { every: "1d", startAt: day(0.9) });
  await queue.createAll([
    { id: "charge", runAt: day(0.5), retry: { delays: ["1d", "3d", "7d"] }, payload: 1 },
    { id: "remind", runAt: day(14) },
    { id: "suspend", runAt: day(29.95) },
    { id: "delete", runAt: day(30.5) },
  ]);

  const { body } = await advance({ to: day(30) });
  expect(Date.parse(body.now) - startMs).toBeGreaterThanOrEqual(30 * DAY_MS);
  const expected = [
    ...[0.5, 1.5, 4.5, 11.5].map((days, n) => [days, `charge ${n + 1}`]),
    ...range(30).map((n) => [n + 0.9, "report 1"]),
    [14, "remind 1"],
    [29.95, "suspend 1"],
  ];
  const { deliveries } = queue.target;
  expect(deliveries.map(({ id, attempt, headers }) => `${headers["belfry-schedule-id"] ?? id} ${attempt}`)).toEqual(
    expected.sort(([a], [b]) => a - b).map(([, name]) => name),
  );
  for (const { body, headers } of deliveries) new Webhook(secret).verify(body || "", headers);
  expect((await queue.get("delete")).body.state).toBe("scheduled");
  await queue.send("DELETE", "?force=true");
});

test("an advance goes by a queue's rate, snoozes and expiry", async () => {
  let snoozes = 2;
  const answer = ({ id, response }) =>
    id === "0" && snoozes-- > 0 ? void response.writeHead(200, { "belfry-snooze": "1d" }).end() : 200;
  const queue = await belfry.queue(answer, { rate: { limit: 1, per: "1h" }, retention: "30d" });
  await queue.createAll(range(5).map((id) => ({ id, delay: "1m" })));
  await advance({ by: "150m" });
  expect(queue.target.deliveries).toHaveLength(3);
  await advance({ by: "3d" });
  expect([queue.target.deliveries.length, (await queue.counts()).succeeded]).toEqual([7, 5]);
});

test("an advance lapses no lease, and wakes a waiting take", async () => {
  const queue = await belfry.pullQueue({ lease: "1m", retention: "30d" });
  await queue.createAll([
    { id: "held" },
    { id: "later", delay: "10d" },
    { id: "brief", delay: "20d", expiresAfter: "1h" },
  ]);
  const [{ token }] = await queue.take();
  const taking = queue.take();
  await advance({ by: "30d" });
  expect(await taking).toMatchObject([{ id: "later" }]);
  expect((await queue.get("brief")).body.state).toBe("expired");
  expect((await belfry.api.report("heartbeat", { token })).status).toBe(200);
});

test("the clock never goes back, and only a test store has one", async () => {
  expect(refusedFields(await advance({ to: "2020-01-01T00:00:00Z" }))).toEqual(["to"]);
  for (const goal of [{}, { by: "1d", to: "2090-01-01T00:00:00Z" }, { by: 5 }])
    expect(refusedFields(await advance(goal))).toEqual(["by"]);
  expect((await real.api.send("POST", "/v1/clock/advance", { by: "1s" })).body.code).toBe("not_a_test_clock");
  const clocks = await Promise.all([belfry, real].map(({ api }) => api.send("GET", "/v1/clock")));
  expect(clocks.map(({ body }) => body.test)).toEqual([true, false]);

  for (const [role, env] of [
    ["standalone", { ...belfry.env, BELFRY_TEST_CLOCK: "" }],
    ["standalone", { ...real.env, BELFRY_TEST_CLOCK: "true" }],
    ["api", belfry.env],
  ]) {
    const refusing = await startService(role, env);
    await refusing.exited;
    expect(refusing.output()).toMatch(/"level":"fatal".*BELFRY_TEST_CLOCK/);
  }
});

test("a test clock keeps its time through a restart", async () => {
  await advance({ by: "400d" });
  const beforeMs = await nowMs();
  await belfry.stop();
  const { api } = await belfry.add("standalone");
  expect(Date.parse((await api.send("GET", "/v1/clock")).body.now)).toBeGreaterThan(beforeMs);
});
