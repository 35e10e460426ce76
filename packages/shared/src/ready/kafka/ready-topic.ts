import { readyTopic, type ShardRefs } from "@belfry/shared/model";
import { Alarm, coalesce, type Log, messageOf, sleep, withDeadline } from "@belfry/shared/platform";
import { decodeRefs, encodeRefs } from "../message.ts";
import type { PublishRefs, RefSource } from "../ready-queue.ts";
import { type KafkaCluster, RETRY } from "./cluster.ts";
import type { KafkaProducer } from "./producer.ts";

const PUBLISH_DEADLINE_MS = 2000;
const REFS_PER_MESSAGE = 1024;
const COMMIT_EVERY_MS = 1000;
/** A worker works without Kafka too, so after this long it is ready even if it has not joined its group. */
const JOIN_WITHIN_MS = 15_000;

/**
 * Messages go to the topic's partitions in turn, so refs that are published again usually reach another worker. While
 * Kafka is away, one message at a time tries it, and the others fail at once.
 */
export function refPublisher(producer: KafkaProducer, namespace: string): PublishRefs {
  let turn = 0;
  let sending = 0;
  let hasFailed = false;

  async function send(value: string): Promise<void> {
    const partitionCount = await producer.connect();
    await producer.send(readyTopic(namespace), [{ value, partition: turn++ % partitionCount }], PUBLISH_DEADLINE_MS);
  }

  const publish = coalesce<undefined, Parameters<PublishRefs>[0], void>({
    keyOf: () => "",
    maxItems: REFS_PER_MESSAGE,
    bytes: { max: REFS_PER_MESSAGE, of: (batch) => batch.refs.length },
    // A message costs the broker and both clients as much as a hundred refs do.
    linger: { msOf: ({ canWait }) => (canWait ? 40 : 0), untilItems: 64 },
    async run(_, batches) {
      if (hasFailed && sending > 0) throw new Error("Kafka is away");
      sending++;
      try {
        await send(encodeRefs(batches));
        hasFailed = false;
        return [];
      } catch (error) {
        hasFailed = true;
        throw error;
      } finally {
        sending--;
      }
    },
  });
  return (batch) => publish(undefined, batch);
}

export function refConsumer(cluster: KafkaCluster, partitionCount: number, log: Log): RefSource {
  const { namespace } = cluster.settings;
  let readyAtMs = performance.now() + JOIN_WITHIN_MS;
  let failures = 0;

  /** One consumer's life: until it crashes or `signal` aborts. */
  async function session(take: (batch: ShardRefs) => void, signal: AbortSignal): Promise<void> {
    const consumer = cluster.client.consumer({
      groupId: `${namespace}.workers`,
      // The least that brokers allow. A killed member's partitions wait this long.
      sessionTimeout: 6000,
      rebalanceTimeout: 6000,
      // Members learn of a rebalance at a heartbeat, and first wait out their fetch.
      heartbeatInterval: 400,
      maxWaitTimeInMs: 200,
      allowAutoTopicCreation: false,
      retry: { ...RETRY, restartOnFailure: async () => false },
    });
    const ended = new Alarm();
    const fail = (error: unknown): void => {
      // A new broker takes a moment to choose the group's coordinator, which is no outage.
      if (++failures > 5 || !/group coordinator/.test(messageOf(error))) cluster.outage.failed(error);
      ended.ring();
    };
    consumer.on(consumer.events.CRASH, ({ payload }) => fail(payload.error));
    // kafkajs would try the same silent socket again, several times.
    consumer.on(consumer.events.REQUEST_TIMEOUT, ({ payload }) => fail(`${payload.broker} did not answer`));
    consumer.on(consumer.events.GROUP_JOIN, () => {
      readyAtMs = 0;
      cluster.outage.succeeded();
    });

    const uncommitted = new Map<number, string>();
    let committing: NodeJS.Timeout | undefined;
    /** A commit that fails only has a few refs read twice. */
    async function commit(): Promise<void> {
      const offsets = [...uncommitted].map(([partition, offset]) => ({
        topic: readyTopic(namespace),
        partition,
        offset,
      }));
      clearTimeout(committing);
      committing = undefined;
      uncommitted.clear();
      if (offsets.length > 0) await consumer.commitOffsets(offsets).catch(() => undefined);
    }

    async function run(): Promise<void> {
      await cluster.ensureTopics();
      await consumer.connect();
      await consumer.subscribe({ topic: readyTopic(namespace), fromBeginning: true });
      await consumer.run({
        // kafkajs would commit after every batch, and wait for that before it fetches again.
        autoCommit: false,
        // Offsets move on at once. Redis, not the offset, is the acknowledgement.
        async eachBatch({ batch }) {
          let unreadable = 0;
          for (const { value } of batch.messages) {
            const batches = decodeRefs(value?.toString() ?? "", partitionCount);
            if (!batches) unreadable++;
            for (const refs of batches ?? []) take(refs);
          }
          uncommitted.set(batch.partition, String(BigInt(batch.lastOffset()) + 1n));
          committing ??= setTimeout(commit, COMMIT_EVERY_MS);
          if (unreadable > 0) log.warn(`skipped ${unreadable} messages on ${batch.topic} that are not refs`);
        },
      });
    }

    run().catch(fail);
    await ended.wait(2 ** 31 - 1, signal);
    await withDeadline(commit(), 500).catch(() => undefined);
    await withDeadline(consumer.disconnect(), 2000).catch(() => undefined);
  }

  return {
    isReady: () => performance.now() >= readyAtMs,
    async consume(take, signal) {
      while (!signal.aborted) {
        await session(take, signal);
        await sleep(250, signal);
      }
    },
  };
}
