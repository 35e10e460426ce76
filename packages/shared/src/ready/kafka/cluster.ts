import { deadTopic, readyTopic } from "@belfry/shared/model";
import { type Address, formatAddress, type Log, messageOf, Outage, sleep } from "@belfry/shared/platform";
import kafkajs, { type Admin, type ITopicConfig, type Kafka } from "kafkajs";
// @ts-expect-error kafkajs has no types for its insides.
import RequestQueue from "kafkajs/src/network/requestQueue/index.js";
import type { KafkaSettings } from "./settings.ts";

// kafkajs re-arms a 1 ms timer for ever when no request is pending, which costs 5% of a core. It is mended here, not
// in a patch file, so that the fix also reaches an installed package.
const { prototype } = RequestQueue;
const scheduleCheck = prototype.scheduleCheckPendingRequests;
prototype.scheduleCheckPendingRequests = function (this: { pending: unknown[] }): void {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

/** Set explicitly, because kafkajs changes its defaults under NODE_ENV=test. Longer outages are ours to handle. */
export const RETRY = { retries: 2, initialRetryTime: 50, maxRetryTime: 250, factor: 0.2, multiplier: 2 };

export interface TopicState {
  name: string;
  partitions: number;
  leaderless: number;
  replicas: number;
  compression: string;
}

export class KafkaCluster {
  readonly settings: KafkaSettings;
  readonly client: Kafka;
  readonly outage: Outage;
  /** The configured brokers, and those that they name. */
  addresses: Address[];
  readonly #log: Log;

  constructor(settings: KafkaSettings, log: Log) {
    const brokers = settings.brokers.map(formatAddress);
    this.settings = settings;
    this.#log = log;
    this.addresses = settings.brokers;
    this.outage = new Outage(log, `Kafka at ${brokers.join(",")} (BELFRY_KAFKA_BROKERS)`);
    this.client = new kafkajs.Kafka({
      clientId: settings.namespace,
      brokers,
      ssl: settings.tls,
      sasl: settings.sasl as kafkajs.SASLOptions | undefined,
      connectionTimeout: 2000,
      // Joining a group may take a whole session timeout.
      requestTimeout: 8000,
      retry: RETRY,
      logLevel: kafkajs.logLevel.NOTHING,
    });
  }

  /** Creates Belfry's topics where they are missing, as after a wipe. Answers the ready topic's partition count. */
  async ensureTopics(): Promise<number> {
    const admin = this.client.admin({ retry: RETRY });
    try {
      await admin.connect();
      const { brokers } = await admin.describeCluster();
      this.addresses = [...this.settings.brokers, ...brokers];
      await this.#createMissing(admin, brokers.length);
      // A KRaft broker learns of a new topic a moment after it has said that it made it.
      for (let tries = 1; ; tries++) {
        try {
          const { topics } = await admin.fetchTopicMetadata({ topics: [readyTopic(this.settings.namespace)] });
          return topics[0]?.partitions.length ?? 1;
        } catch (error) {
          if (tries === 20) throw error;
          await sleep(50);
        }
      }
    } finally {
      admin.disconnect().catch(() => undefined);
    }
  }

  /** Those of Belfry's topics that exist. It changes nothing. */
  async describe(): Promise<{ brokers: number; topics: TopicState[] }> {
    const admin = this.client.admin({ retry: RETRY });
    try {
      await admin.connect();
      const ours = [readyTopic(this.settings.namespace), deadTopic(this.settings.namespace)];
      const topics: TopicState[] = [];
      for (const name of (await admin.listTopics()).filter((topic) => ours.includes(topic))) {
        const partitions = (await admin.fetchTopicMetadata({ topics: [name] })).topics[0]?.partitions ?? [];
        const wanted = { type: kafkajs.ConfigResourceTypes.TOPIC, name, configNames: ["compression.type"] };
        const { resources } = await admin.describeConfigs({ resources: [wanted], includeSynonyms: false });
        topics.push({
          name,
          partitions: partitions.length,
          leaderless: partitions.filter(({ leader }) => leader < 0).length,
          replicas: partitions[0]?.replicas.length ?? 0,
          compression: resources[0]?.configEntries[0]?.configValue ?? "producer",
        });
      }
      return { brokers: (await admin.describeCluster()).brokers.length, topics };
    } finally {
      admin.disconnect().catch(() => undefined);
    }
  }

  async #createMissing(admin: Admin, brokerCount: number): Promise<void> {
    const { namespace, readyPartitions, replicationFactor = Math.min(3, brokerCount) } = this.settings;
    // kafkajs reads no codec but gzip. And a host with a wrong date must not shorten a record's life.
    const common = { "compression.type": "producer", "message.timestamp.type": "LogAppendTime" };
    // A ref is worthless after seconds, because its claim is published again.
    const brief = { "retention.ms": "600000" };
    // JSON escapes can make a body of 256 KiB six times as long.
    const large = { "max.message.bytes": "2097152" };
    const wanted = [
      {
        topic: readyTopic(namespace),
        numPartitions: readyPartitions,
        configs: [{ ...common, ...brief, "segment.ms": "600000" }, brief, {}],
      },
      { topic: deadTopic(namespace), numPartitions: 3, configs: [{ ...common, ...large }, large, {}] },
    ];
    const existing = await admin.listTopics();
    for (const { configs, ...topic } of wanted.filter(({ topic }) => !existing.includes(topic)))
      await this.#create(admin, { ...topic, replicationFactor }, configs);
  }

  /** Managed services refuse some settings. So each of `configs` asks for less than the one before. */
  async #create(admin: Admin, topic: ITopicConfig, [config = {}, ...fewer]: object[]): Promise<void> {
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value: String(value) }));
    try {
      await admin.createTopics({ topics: [{ ...topic, configEntries }], waitForLeaders: false });
    } catch (error) {
      const type = (error as { errors?: { type?: string }[] }).errors?.[0]?.type;
      if (fewer.length === 0 || (type !== "POLICY_VIOLATION" && type !== "INVALID_CONFIG")) throw error;
      await this.#create(admin, topic, fewer);
      this.#log.warn(
        `Kafka refused some of ${Object.keys(config).join(", ")}, so ${topic.topic} has fewer settings: ${messageOf(error)}`,
      );
    }
  }
}
