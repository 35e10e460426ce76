import { type Attempt, type Endpoint, fullId, itemJson, type Queue, type Task } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import type { StoreClock } from "@belfry/shared/store";
import { Deliverer, type DelivererOptions } from "./deliverer.ts";

export interface TestDelivery {
  queue: Queue;
  group: string;
  endpoint: Endpoint | undefined;
  /** As JSON text. */
  payload: string;
  timeout: string;
}

/** Makes one attempt at a task that is stored nowhere. The api uses it, so that no pause and no backlog is in its way. */
export function testSender(options: DelivererOptions, clock: StoreClock) {
  const deliverer = new Deliverer(options, clock);
  return async ({ queue, group, endpoint, payload, timeout }: TestDelivery) => {
    const [startedAtMs, webhookId] = [Math.floor(clock.nowMs()), `test_${randomText(20)}`];
    const task = {
      ...{ id: fullId("belfry:test", group), webhookId, runAtMs: startedAtMs, attemptsEnded: 0, tags: [] as string[] },
      ...{ spec: { timeout }, payload: Buffer.from(payload) },
    } as Task;
    const started = { task, queue, queueName: queue.name, startedAtMs, endpoint };
    const control = { maySend: () => true };
    const [ended] = queue.settings.bundle
      ? await deliverer.deliverBundle([{ ...started, item: itemJson(task) }], control)
      : [await deliverer.deliver(started, control)];
    return { webhookId, succeeded: ended?.verdict.kind === "succeeded", attempt: ended?.attempt as Attempt };
  };
}
