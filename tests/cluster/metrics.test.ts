import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

async function scrape(api) {
  const { text } = await api.send("GET", "/metrics");
  return Object.fromEntries(
    [...text.matchAll(/^(\w\S*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]),
  );
}
const shows = (api, expected) => until(async () => expect(await scrape(api)).toMatchObject(expected) ?? true);

const belfry = useBelfry("cluster", { BELFRY_ADMIN_KEY: "admin" }, ["api", "poller", "worker"]);
const ofRole = (role) => belfry.services.find((service) => service.role === role);

test("metrics follow attempts and dead tasks, and no successful task is logged", async () => {
  const queue = await belfry.queue(({ id }) => (id.startsWith("good") ? 200 : 500), {
    retry: { ...QUICK_RETRY, maxAttempts: 2 },
  });
  await queue.createAll([...range(5).map((n) => ({ id: `good${n}` })), ...range(3).map((n) => ({ id: `bad${n}` }))]);
  await shows(ofRole("worker").api, {
    'belfry_attempts_total{outcome="succeeded"}': 5,
    'belfry_attempts_total{outcome="retry"}': 3,
    'belfry_attempts_total{outcome="dead"}': 3,
    'belfry_lateness_seconds_count{limited="false"}': 11,
    belfry_attempt_duration_seconds_count: 11,
  });
  await shows(belfry.admin, {
    belfry_dead_tasks: 3,
    [`belfry_queue_dead_tasks{queue="${queue.name}"}`]: 3,
    belfry_partitions_unowned: 0,
  });
  await shows(ofRole("poller").api, { belfry_partitions_owned: 64 });
  expect(belfry.output()).not.toContain("good");
  expect(belfry.output()).toContain(`"queue":"${queue.name}","taskId":"bad0"`);
  await queue.put("bad0", { delay: "1h" });
  await shows(belfry.api, { belfry_dead_tasks: 2 });
  await queue.send("DELETE", "?force=true");
  await shows(belfry.api, { belfry_dead_tasks: 0 });
});

test("metrics say why work is overdue, and name at most 20 queues, only to a key that covers them", async () => {
  const slow = await belfry.queue(undefined, { rate: { limit: 1, per: "1h" } });
  await slow.createAll(range(501).map((id) => ({ id })));
  for (const _ of range(25)) {
    const paused = await belfry.queue();
    await paused.send("POST", "/pause");
    await paused.createAll([{ id: "due" }, { id: "later", delay: "1h" }]);
  }
  await shows(belfry.api, {
    'belfry_overdue_tasks{waiting_on="rate"}': 500,
    'belfry_overdue_tasks{waiting_on="paused"}': 25,
    'belfry_overdue_tasks{waiting_on="none"}': 0,
  });
  const { secret } = (await belfry.admin.send("POST", "/v1/keys", { name: "n", queues: [slow.name], access: "read" }))
    .body;
  const named = async (api) => Object.keys(await scrape(api)).filter((series) => series.includes("queue=")).length;
  expect([await named(belfry.admin), await named(belfry.api.as(secret)), await named(belfry.api)]).toEqual([20, 1, 0]);
  // With no worker to wait for the rate, its tasks would soon count in the next test.
  await slow.send("DELETE", "?force=true");
});

test("with no poller and no worker, partitions are unowned and due work grows old", async () => {
  await Promise.all([ofRole("poller").stop(), ofRole("worker").stop()]);
  await (await belfry.queue()).createAll(range(100).map((id) => ({ id })));
  await shows(belfry.api, { belfry_partitions_unowned: 64, 'belfry_overdue_tasks{waiting_on="none"}': 100 });
  await until(async () => (await scrape(belfry.api))['belfry_overdue_age_seconds{waiting_on="none"}'] > 1);
});
