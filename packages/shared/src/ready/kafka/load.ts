import type * as kafka from "./kafka.ts";

export type Kafka = kafka.KafkaCluster;
export type Producer = kafka.KafkaProducer;

/** On demand, because kafkajs takes a while to load and most commands do without it. */
export const loadKafka = (): Promise<typeof kafka> => import("./kafka.ts");
