export { KafkaCluster } from "./cluster.ts";
export { KafkaProbe } from "./probe.ts";
export { KafkaProducer } from "./producer.ts";
export { refConsumer, refPublisher } from "./ready-topic.ts";
