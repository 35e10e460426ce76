import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { startReceiver } from "@belfry/tests/receiver";
import { until } from "@belfry/tests/until";

/**
 * A thin load by QStash's protocol. Each message is sent to one api after another, with one deduplication id, until one
 * accepts it. `finish` throws unless each arrived under the id that it was answered with, and called its callback.
 */
export async function startQStashLoad(apis) {
  const receiver = await startReceiver();
  const [target, callback, accepted] = [receiver.target(), receiver.target(), new Map()];
  let isOver = false;

  const sending = (async () => {
    for (let [tries, body] = [0, randomUUID()]; !isOver; tries++) {
      const headers = {
        "upstash-deduplication-id": body,
        "upstash-callback": callback.url,
        "upstash-retry-delay": "500",
        "upstash-callback-retry-delay": "500",
      };
      const request = { method: "POST", headers, body, signal: AbortSignal.timeout(6000) };
      const publishing = fetch(`${apis[tries % apis.length].url}/qstash/v2/publish/${target.url}`, request);
      const { messageId } = await publishing.then((reply) => reply.json()).catch(() => ({}));
      if (messageId) body = accepted.set(body, messageId) && randomUUID();
      await pause(500);
    }
  })();

  /** A search for each message would hold up the main load's receiver. */
  function missing() {
    const arrived = new Set(target.deliveries.map(({ id, body }) => `${id} ${body}`));
    const calledBack = new Set(callback.deliveries.map(({ body }) => JSON.parse(body).sourceMessageId));
    return [...accepted].filter(([body, id]) => !(arrived.has(`${id} ${body}`) && calledBack.has(id)));
  }

  return {
    async finish(): Promise<void> {
      isOver = true;
      await sending;
      await until(() => missing().length === 0, 120_000).catch(() => undefined);
      if (missing().length > 0)
        throw new Error(`These messages or their callbacks never came: ${JSON.stringify(missing())}`);
      if (accepted.size === 0) throw new Error("No QStash message was accepted.");
    },
    close(): void {
      isOver = true;
      receiver.close();
    },
  };
}
