// The ready queue, which carries refs from pollers to workers: through Kafka, or in memory.

export { type Kafka, loadKafka, type Producer } from "./kafka/load.ts";
export type { KafkaRecord, KafkaSettings } from "./kafka/settings.ts";
export { memoryReadyQueue } from "./memory.ts";
export type { PublishRefs, RefSource } from "./ready-queue.ts";
