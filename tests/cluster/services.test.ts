import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { readTopic } from "@belfry/tests/kafka";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("cluster", { BELFRY_DRAIN_TIMEOUT: "3s" }, ["api", "poller", "worker"]);
const running = (role) => belfry.services.filter((service) => service.role === role && service.isRunning());

async function recordsOf(topic) {
  const { records, close } = await readTopic(belfry.env.BELFRY_KAFKA_BROKERS, topic);
  onTestFinished(close);
  return records;
}

function shares(expected) {
  return until(async () => {
    const { partitions, pollers } = (await belfry.api.send("GET", "/v1/cluster")).body;
    expect(pollers.map(({ id }) => partitions.filter(({ owner }) => owner === id).length).sort()).toEqual(expected);
    return partitions;
  });
}

test("a task that always fails is on the dead-letter topic, whole", async () => {
  const queue = await belfry.queue(() => 500, { retry: { ...QUICK_RETRY, maxAttempts: 2 } });
  await queue.createAll([
    { id: "a", payload: { n: 1 } },
    { id: "large", body: "\x01".repeat(262_144) },
  ]);
  const records = await recordsOf(`${belfry.env.BELFRY_NAMESPACE}.dead`);
  for (const id of ["a", "large"]) {
    const record = await until(() => records.find(({ key }) => key === `${queue.name}/${id}`));
    expect(JSON.parse(record.value)).toEqual({ type: "task.dead", task: (await queue.get(id)).body });
  }
});

test("a topic target gets a signed record", async () => {
  const topic = `${belfry.env.BELFRY_NAMESPACE}-events`;
  const queue = await belfry.queue(undefined, {
    target: { topic, key: "k", headers: { source: "test" } },
    retry: QUICK_RETRY,
  });
  const { body: task } = await queue.create({ id: "a", payload: { n: 1 } });
  await queue.reaches("a", "succeeded");
  const records = await recordsOf(topic);
  const record = await until(() => records[0]);
  expect(record).toMatchObject({
    key: "k",
    headers: { source: "test", "webhook-id": task.webhookId, "belfry-task-id": "a" },
  });
  expect(new Webhook((await queue.secrets())[0]).verify(record.value, record.headers)).toEqual({ n: 1 });
});

test("pollers share the partitions evenly as they come and go", async () => {
  await shares([64]);
  await belfry.add("poller");
  const two = await shares([32, 32]);
  const third = await belfry.add("poller");
  const three = await shares([21, 21, 22]);
  // The newcomer's share, and the one partition over, which pollers that act at once may both give up.
  expect(three.filter(({ id, owner }) => two[id].owner !== owner).length).toBeLessThanOrEqual(22);
  await third.stop();
  await shares([32, 32]);
});

test("a worker that is told to stop finishes its attempts, and leaves its waiting refs to another", async () => {
  const queue = await belfry.queue(hang);
  await queue.createAll(range(600).map((id) => ({ id })));
  const held = [...(await queue.target.received(200))];
  const [worker] = running("worker");
  const stopped = worker.stop();
  await until(async () => (await worker.probe("/readyz")) === 503);
  queue.target.answer = () => 200;
  for (const { response } of new Set([...held, ...queue.target.deliveries])) if (!response.headersSent) response.end();
  await stopped;
  await belfry.add("worker");
  await queue.counted({ succeeded: 600 });
  expect(queue.target.deliveries).toHaveLength(600);
});

test("an attempt that outlasts the drain is given back, and repeats under the same number", async () => {
  const queue = await belfry.queue(hang, { retry: { maxAttempts: 1 } });
  await queue.create({ id: "a" });
  await queue.target.received();
  queue.target.answer = () => 200;
  await running("worker")[0].stop();
  expect((await queue.get("a")).body).toMatchObject({ state: "scheduled", attempts: 0 });
  await belfry.add("worker");
  await queue.reaches("a", "succeeded");
  expect(queue.target.deliveries.map(({ attempt }) => attempt)).toEqual([1, 1]);
});
