import { rmSync } from "node:fs";
import { QUICK_RETRY } from "@belfry/tests/fixture";
import { kafkaClient } from "@belfry/tests/kafka";
import { deploy } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";
import { singleEtcd } from "../faults/topologies/etcd.ts";
import { kafkaBrokers } from "../faults/topologies/kafka.ts";
import { singleRedis } from "../faults/topologies/redis.ts";

test("where brokers create no topics, a deleted one does not stop a worker from sending to the others", async () => {
  const dir = scratchDir();
  const kafka = await kafkaBrokers(dir, 1, async () => ({ properties: { "auto.create.topics.enable": "false" } }));
  const [redis, etcd] = [await singleRedis(dir), await singleEtcd(dir)];
  onTestFinished(async () => {
    await Promise.all([redis, etcd, kafka].map(({ nodes }) => nodes[0].kill()));
    rmSync(dir, { recursive: true, maxRetries: 5 });
  });
  const belfry = await deploy("cluster", { ...redis.env, ...etcd.env, ...kafka.env }, {}, ["api", "poller", "worker"]);
  onTestFinished(belfry.stop);
  const admin = kafkaClient(kafka.env.BELFRY_KAFKA_BROKERS).admin();
  onTestFinished(() => admin.disconnect());
  await admin.createTopics({ topics: [{ topic: "gone" }, { topic: "kept" }], waitForLeaders: false });

  const queue = belfry.api.queue("q");
  const send = (id, topic, maxAttempts) =>
    queue.create({ id, target: { topic }, retry: { ...QUICK_RETRY, maxAttempts } });
  await send("before", "gone", 1000);
  await queue.reaches("before", "succeeded");
  await admin.deleteTopics({ topics: ["gone"] });
  await until(async () => !(await admin.listTopics()).includes("gone"));

  await send("after", "gone", 1);
  await queue.reaches("after", "dead");
  expect((await queue.get("after")).body.history[0].error).toMatch(/^Kafka: .*topic/);
  await send("other", "kept", 1000);
  await queue.reaches("other", "succeeded");
});
