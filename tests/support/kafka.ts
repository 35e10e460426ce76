import { randomUUID } from "node:crypto";
import { createLog, parseAddress } from "@belfry/shared/platform";
import { loadKafka } from "@belfry/shared/ready";
import { until } from "./until.ts";

const { KafkaCluster } = await loadKafka();

export function kafkaClient(brokers: string) {
  const settings = {
    brokers: brokers.split(",").map((broker) => parseAddress(broker)),
    namespace: "tests",
    readyPartitions: 1,
  };
  return new KafkaCluster(settings, createLog("tests", "silent")).client;
}

/** Collects a topic's records from its beginning. */
export async function readTopic(brokers: string, topic: string) {
  const consumer = kafkaClient(brokers).consumer({
    groupId: randomUUID(),
    maxWaitTimeInMs: 100,
    retry: { retries: 20 },
  });
  const records = [];
  // The topic may not have been made yet.
  await until(() => consumer.subscribe({ topic, fromBeginning: true }).then(() => true));
  await consumer.run({
    async eachMessage({ message }) {
      const headers = Object.fromEntries(
        Object.entries(message.headers ?? {}).map(([name, value]) => [name, String(value)]),
      );
      records.push({ key: message.key?.toString(), value: String(message.value), headers });
    },
  });
  return { records, close: () => consumer.disconnect() };
}
