import { ownBelfry } from "@belfry/tests/own-belfry";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { Redis } from "ioredis";
import { afterAll, expect, inject, test } from "vitest";
import { contentsOf } from "./older-store.ts";

const [redis, receiver] = [new Redis(inject("servers").BELFRY_REDIS_URL), await startReceiver()];
afterAll(() => [redis.disconnect(), receiver.close()]);

test.each([
  [4, /"fatal".*has format 4, and Belfry \S+ runs on format 3\. Run the release that wrote it/],
  [2, /"fatal".*has format 2, and Belfry \S+ runs on format 3\. Start this process again/],
])("a service whose store changes to format %i exits, and does not wait for its attempts", async (version, why) => {
  const { api, env, services } = await ownBelfry({ BELFRY_DRAIN_TIMEOUT: "1h" });
  const target = receiver.target(hang);
  await api.queue("q").create({ target: { url: target.url }, timeout: "10m" });
  await target.received();
  await redis.set(`${env.BELFRY_NAMESPACE}:{meta}:format`, JSON.stringify({ version, partitions: 64 }));
  await services[0].exited;
  expect(services[0].output()).toMatch(why);
});

test("a service that thaws behind a later release's fence answers 503 to the request that waited, and stores nothing", async () => {
  const { api, env, services } = await ownBelfry({ BELFRY_PARTITIONS: "1" });
  const [queue, target] = [api.queue("q"), { url: receiver.target().url }];
  await queue.create({ target, delay: "1h" });
  const ofPartition = async () =>
    Object.entries(await contentsOf(redis, env.BELFRY_NAMESPACE)).filter(([name]) => !name.startsWith("{meta}"));

  process.kill(services[0].pid, "SIGSTOP");
  // Only the partition's, so that no pulse can warn it first.
  await redis.set(`${env.BELFRY_NAMESPACE}:{0.0}:fence`, 4);
  const before = await ofPartition();
  const creating = queue.create({ target });
  process.kill(services[0].pid, "SIGCONT");
  expect((await creating).status).toBe(503);
  await services[0].exited;
  expect([await ofPartition(), services[0].output()]).toEqual([
    before,
    expect.stringMatching(/"fatal".*format 4.*format 3/),
  ]);
});
