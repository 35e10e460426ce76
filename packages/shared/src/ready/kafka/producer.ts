import { DeadlineError, withDeadline } from "@belfry/shared/platform";
import kafkajs, { type Producer } from "kafkajs";
import { type KafkaCluster, RETRY } from "./cluster.ts";
import type { KafkaRecord } from "./settings.ts";

/** So that a stream of tasks for a missing topic does not open a connection each. */
const KEEP_FOR_MS = 2000;

interface Session {
  openedAtMs: number;
  producer: Producer;
  connected: Promise<number>;
}

/** A producer that fails within a deadline, and starts afresh after a fault: kafkajs's never leaves a silent broker. */
export class KafkaProducer {
  readonly #cluster: KafkaCluster;
  readonly #createsTopics: boolean;
  #session: Session | undefined;

  /** With `createsTopics`, the broker's own policy decides whether an unknown topic is made. */
  constructor(cluster: KafkaCluster, options: { createsTopics: boolean }) {
    this.#cluster = cluster;
    this.#createsTopics = options.createsTopics;
  }

  /** Answers the ready topic's partition count. */
  connect(): Promise<number> {
    this.#session ??= this.#open();
    return this.#session.connected;
  }

  async send(topic: string, messages: KafkaRecord[], deadlineMs: number): Promise<void> {
    const connected = this.connect();
    const session = this.#session as Session;
    try {
      const sent = connected.then(() => session.producer.send({ topic, messages, acks: -1, timeout: deadlineMs }));
      await withDeadline(sent, deadlineMs);
      this.#cluster.outage.succeeded();
    } catch (error) {
      if (!concernsTopic(error) || !this.#createsTopics) this.#fail(session, error);
      // kafkajs asks for every topic that it has ever used at once, so one that is gone would fail them all for good.
      else if (performance.now() - session.openedAtMs > KEEP_FOR_MS) this.#discard(session);
      throw error;
    }
  }

  async close(): Promise<void> {
    const producer = this.#session?.producer;
    this.#session = undefined;
    if (producer) await withDeadline(producer.disconnect(), 1000).catch(() => undefined);
  }

  #open(): Session {
    const producer = this.#cluster.client.producer({
      // The idempotent producer reuses a sequence number after a failed send, and the broker then drops a batch.
      idempotent: false,
      allowAutoTopicCreation: this.#createsTopics,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      retry: RETRY,
    });
    const connecting = Promise.all([this.#cluster.ensureTopics(), producer.connect()]);
    const session = {
      producer,
      openedAtMs: performance.now(),
      connected: withDeadline(connecting, 5000).then(([partitions]) => partitions),
    };
    session.connected.then(
      () => this.#cluster.outage.succeeded(),
      (error) => this.#fail(session, error),
    );
    return session;
  }

  #fail(session: Session, error: unknown): void {
    if (this.#session === session) this.#cluster.outage.failed(error);
    this.#discard(session);
  }

  #discard(session: Session): void {
    if (this.#session !== session) return;
    this.#session = undefined;
    // Later, because other sends on it may still succeed, and its own retries would open it again.
    setTimeout(() => session.producer.disconnect().catch(() => undefined), 30_000).unref();
  }
}

/** The broker answered, and refused this topic or record. */
function concernsTopic(error: unknown): boolean {
  if (!(error instanceof Error) || error instanceof DeadlineError) return false;
  return error.name === "KafkaJSProtocolError" || concernsTopic(error.cause);
}
