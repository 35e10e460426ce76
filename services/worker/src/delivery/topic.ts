import { coalesce, messageOf, withDeadline } from "@belfry/shared/platform";
import type { KafkaRecord } from "@belfry/shared/ready";
import { failureOf } from "./failure.ts";
import type { Reply, SendControl } from "./reply.ts";

export interface RecordProducer {
  connect(): Promise<unknown>;
  send(topic: string, records: KafkaRecord[], deadlineMs: number): Promise<void>;
}

export type SendToTopic = (
  topic: string,
  record: KafkaRecord,
  timeoutMs: number,
  control: SendControl,
) => Promise<Reply>;

const SEND_DEADLINE_MS = 5000;

export function topicSender(producer: RecordProducer): SendToTopic {
  const send = coalesce<string, KafkaRecord, void>({
    keyOf: (topic) => topic,
    maxItems: 256,
    // Half of a broker's default limit for one batch.
    bytes: { max: 512 * 1024, of: ({ value, headers }) => value.length + JSON.stringify(headers).length },
    run: (topic, records) => producer.send(topic, records, SEND_DEADLINE_MS).then(() => []),
  });

  return async (topic, record, timeoutMs, control) => {
    let ended = false;
    const withdrawn = new Promise<Reply>((resolve) => {
      control.withdraw = () => resolve({ kind: "withdrawn" });
    });
    async function publish(): Promise<Reply> {
      await producer.connect();
      if (ended || !control.maySend()) return { kind: "withdrawn" };
      control.onSend?.();
      await send(topic, record);
      return { kind: "published" };
    }
    try {
      return await withDeadline(Promise.race([publish(), withdrawn]), timeoutMs);
    } catch (error) {
      return failureOf(new Error(`Kafka: ${messageOf(error)}`, { cause: error }), "kafka");
    } finally {
      ended = true;
    }
  };
}
