import { useBelfry } from "@belfry/tests/fixture";
import { sumOfMetric } from "@belfry/tests/metrics";
import { range, until } from "@belfry/tests/until";
import { request } from "undici";
import { expect, test } from "vitest";

const belfry = useBelfry("cluster", {}, ["api", "poller", "worker"]);

const waiting = (service, count) => until(async () => (await sumOfMetric([service], "belfry_waiting_takes")) === count);

test("a caller that hung up is given no task", async () => {
  const queue = await belfry.pullQueue({ lease: "1h" });
  const hangUp = new AbortController();
  const options = { method: "POST", body: '{"wait": "60s"}', signal: hangUp.signal };
  const taking = request(`${belfry.api.url}/v1/queues/${queue.name}/take`, options);
  await waiting(belfry.services[0], 1);
  hangUp.abort();
  await expect(taking).rejects.toThrow();
  await waiting(belfry.services[0], 0);
  await queue.create({ id: "a" });
  expect(await queue.take()).toMatchObject([{ id: "a", attempt: 1 }]);
});

test("a take hears of a task that another api stored, and ends with an empty list when its api stops", async () => {
  const queue = await belfry.pullQueue();
  const other = await belfry.add("api");
  const takes = range(3).map(() => other.api.queue(queue.name).take({ wait: "60s" }));
  await waiting(other, 3);
  await queue.create({ id: "a" });
  await waiting(other, 2);
  await other.stop();
  expect((await Promise.all(takes)).map((items) => items.length).sort()).toEqual([0, 0, 1]);
});

test("an open attempt outlives a restart of every service", async () => {
  const pulling = await belfry.pullQueue({ lease: "1h" });
  const pushing = await belfry.queue(() => 202, { lease: "1h" });
  await Promise.all([pulling, pushing].map((queue) => queue.create({ id: "a" })));
  const tokens = [
    (await pulling.take())[0].token,
    (await pushing.target.received())[0].headers["belfry-attempt-token"],
  ];
  await until(async () => (await sumOfMetric([belfry.services[2]], "belfry_attempts_total")) === 1);
  await belfry.stop();
  const [{ api }] = await Promise.all(["api", "poller", "worker"].map((role) => belfry.add(role)));

  // This shows the new poller and worker at work, on leases too.
  const after = api.queue("after");
  await after.configure({ target: { url: pushing.target.url }, lease: "1s" });
  await after.create({ id: "b" });
  await pushing.target.received(3);
  for (const [at, { name }] of [pulling, pushing].entries()) {
    expect((await api.report("heartbeat", { token: tokens[at] })).status).toBe(200);
    expect((await api.report("succeed", { token: tokens[at] })).status).toBe(200);
    expect((await api.queue(name).get("a")).body).toMatchObject({ state: "succeeded", attempts: 1 });
  }
  expect(pushing.target.deliveries.filter(({ id }) => id === "a")).toHaveLength(1);
});
