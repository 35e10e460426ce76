import { freePort } from "@belfry/cli/servers/ports";
import { command } from "@belfry/tests/command";
import { sumOfMetric } from "@belfry/tests/metrics";
import { newNamespace } from "@belfry/tests/namespace";
import { startService } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test } from "vitest";

/** Nothing listens where they expect Kafka and etcd. */
async function startWithOnlyRedis(roles) {
  const env = {
    BELFRY_REDIS_URL: inject("servers").BELFRY_REDIS_URL,
    BELFRY_KAFKA_BROKERS: `127.0.0.1:${await freePort()}`,
    BELFRY_ETCD_ENDPOINTS: `http://127.0.0.1:${await freePort()}`,
    BELFRY_NAMESPACE: newNamespace(),
  };
  const services = await Promise.all(roles.map((role) => startService(role, env)));
  const receiver = await startReceiver();
  onTestFinished(() => Promise.all([receiver.close(), ...services.map((service) => service.stop("SIGKILL"))]));
  const { api } = await services[0].ready();
  const target = receiver.target();
  const queue = api.queue("q");
  await queue.configure({ target: { url: target.url }, retention: "1s" });
  return { services, api, queue, target };
}

test("with no Kafka and no etcd, tasks and schedules run and are trimmed, and the rescue shows", async () => {
  const { services, api, queue, target } = await startWithOnlyRedis(["api", "poller", "worker"]);
  await queue.createAll(range(100).map((id) => ({ id })));
  await queue.schedule("twice", { cron: "* * * * * *", maxRuns: 2 });
  await target.received(102);
  await queue.counted({ scheduled: 0, running: 0, succeeded: 0 });
  expect(target.deliveries).toHaveLength(102);
  expect(await sumOfMetric([services[2]], "belfry_rescued_total")).toBe(102);
  await until(() => services[2].output().includes("takes them from Redis"));
  await until(async () => (await api.send("GET", "/v1/cluster")).body.workers[0].rescuedLastMinute > 0);
  const { stdout } = await command(["doctor"], { BELFRY_URL: api.url });
  expect(stdout).toMatch(/[1-9]\d* tasks bypassed Kafka/);
  expect(stdout).toContain("only while it reaches both etcd and Kafka");
});

test("with no poller either, a worker delivers by itself, within the queue's limits", async () => {
  const { api, queue, target } = await startWithOnlyRedis(["api", "worker"]);
  let [atOnce, most] = [0, 0];
  target.answer = async () => {
    most = Math.max(most, ++atOnce);
    await queue.counts();
    atOnce--;
    return 200;
  };
  await queue.configure({ concurrency: 2 }, "PATCH");
  await queue.createAll(range(50).map((id) => ({ id })));
  await queue.counted({ succeeded: 50 });
  expect(target.deliveries).toHaveLength(50);
  expect(most).toBeLessThanOrEqual(2);
  expect((await command(["doctor"], { BELFRY_URL: api.url })).stdout).toContain("no schedule creates a task");
});
