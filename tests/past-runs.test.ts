import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

// With one partition, 2,100 tasks are more than a search for runs reads.
const belfry = useBelfry("standalone", { BELFRY_TEST_CLOCK: "true", BELFRY_PARTITIONS: "1" });
const runsOf = async (queue, path) => (await queue.send("GET", `/schedules/${path}`)).body.items;
const run = async (...args) => JSON.parse((await command([...args, "--json"], { BELFRY_URL: belfry.api.url })).stdout);

test("a schedule's last 20 runs are found by its rule, behind any number of other tasks", async () => {
  const queue = await belfry.queue(undefined, { retention: "100d" });
  await queue.schedule("s", { cron: "0 9,10 * * MON-FRI", timezone: "Europe/Berlin" });
  await belfry.api.send("POST", "/v1/clock/advance", { by: "21d" });
  const delivered = queue.target.deliveries.map(({ id }) => id);
  await queue.createAll(range(2100).map((id) => ({ id })));
  await queue.counted({ succeeded: 2100 + delivered.length });
  expect((await runsOf(queue, "s/runs")).map(({ id }) => id)).toEqual(delivered.slice(-20).reverse());
  await queue.send("DELETE", "?force=true");
});

test("after a pause, the runs that came before it are still the latest", async () => {
  const queue = await belfry.queue(undefined, { retention: "100d" });
  await queue.schedule("s", { every: "1h" });
  await belfry.api.send("POST", "/v1/clock/advance", { by: "25h" });
  await queue.send("POST", "/schedules/s/pause");
  await belfry.api.send("POST", "/v1/clock/advance", { by: "30h" });
  await queue.send("POST", "/schedules/s/trigger");
  const delivered = (await queue.target.received(26)).map(({ id }) => id);
  expect((await runsOf(queue, "s/runs")).map(({ id }) => id)).toEqual(delivered.slice(-20).reverse());
});

test("triggered runs are among them, those of another group are not, and the command line shows runs and errors", async () => {
  const queue = await belfry.queue(() => 410);
  const triggered = [];
  for (const group of ["g", "other", "g"]) {
    await queue.schedule("s", { group, cron: "0 0 1 1 *", payload: "x".repeat(2000) });
    triggered.push((await queue.send("POST", `/schedules/s/trigger?group=${group}`)).body.id);
  }
  await queue.counted({ dead: 3 });
  expect(await run("schedules", "runs", "s", "-q", queue.name, "--group", "g")).toMatchObject(
    [triggered[2], triggered[0]].map((id) => ({ id, group: "g", state: "dead", payloadOmitted: true })),
  );
  expect((await queue.send("GET", "/schedules/s/runs")).status).toBe(404);
  expect(await run("tasks", "errors", "-q", queue.name)).toMatchObject([{ errorKind: "HTTP 410", count: 3 }]);
  for (const [kind, count] of [
    ["HTTP 41", 0],
    ["HTTP 410", 3],
  ])
    expect((await run("tasks", "purge", "-q", queue.name, "--state", "dead", "--error-kind", kind)).count).toBe(count);
});
