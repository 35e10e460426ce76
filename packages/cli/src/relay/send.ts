import { BatchError, type Belfry, BelfryError, type QueueClient } from "@belfry/client";
import { chunks, groupBy } from "@belfry/shared/platform";
import { firstOfEach, inSteps, type Order, readOrder } from "./orders.ts";
import type { Row, Settled } from "./outbox.ts";

const AT_ONCE = 32;
/** A round begins no request after this, so that it ends within its turn. */
const ROUND_MS = 5000;

/** The row is at fault. After anything else it is sent again, also where BELFRY_URL leads to no route. */
const isRefusal = (error: Error): boolean =>
  error instanceof TypeError ||
  (error instanceof BelfryError && [400, 403, 404, 409, 413].includes(error.status) && error.code !== "not_found");

export interface Sent extends Settled {
  /** The queues whose rows must wait, and why. */
  putOff: Map<string, Error>;
}

type Outcome = Error | undefined;

async function sendOne({ tasks }: QueueClient, { row, task, key }: Order): Promise<Outcome> {
  try {
    if (row.action === "put") await tasks.put(task.id, task, { idempotencyKey: key });
    else await tasks.cancel(task.id, { group: task.group, final: true, force: true });
    return undefined;
  } catch (error) {
    // There is nothing left to cancel.
    return (error as BelfryError).code === "task_finished" ? undefined : (error as Error);
  }
}

async function createAll({ tasks }: QueueClient, orders: Order[]): Promise<Outcome[]> {
  const all = orders.map(({ task }) => task);
  const results = await tasks
    .createMany(all, { idempotencyKey: orders[0]?.key })
    .catch((error) => (error instanceof BatchError ? error.results : orders.map(() => ({ error }))));
  return results.map(({ error }) => error);
}

/** It stops at the first that must wait, since those behind it may have to follow it. */
async function sendQueue(belfry: Belfry, name: string, orders: Order[], sent: Sent, untilMs: number): Promise<void> {
  const queue = belfry.queue(name);
  const isBatch = (step: Order[]): boolean => step[0]?.row.action === "create";
  for (const step of inSteps(firstOfEach(orders)).flatMap((all) => (isBatch(all) ? [all] : chunks(all, AT_ONCE)))) {
    if (sent.putOff.has(name) || performance.now() > untilMs) return;
    const outcomes = await (isBatch(step)
      ? createAll(queue, step)
      : Promise.all(step.map((one) => sendOne(queue, one))));
    for (const [index, { row }] of step.entries()) {
      const error = outcomes[index];
      if (!error) sent.sent.push(row);
      else if (isRefusal(error)) sent.refused.push([row, error.message]);
      else sent.putOff.set(name, error);
    }
  }
}

export async function sendRows(belfry: Belfry, rows: Row[], putOff: string[]): Promise<Sent> {
  const [sent, untilMs]: [Sent, number] = [{ sent: [], refused: [], putOff: new Map() }, performance.now() + ROUND_MS];
  const orders = rows.flatMap((row) => {
    const order = readOrder(row);
    if (typeof order === "string") sent.refused.push([row, order]);
    return typeof order === "string" ? [] : order;
  });
  // A task with `after` must follow the earlier rows of its members' queue, so the round ends before it.
  const [earlier, free] = [new Set(putOff), [] as Order[]];
  for (const order of orders) {
    const { queue } = order.row;
    const other = order.task.after?.queue ?? queue;
    if (other !== queue && earlier.has(other)) {
      if (free.length === 0)
        sent.putOff.set(queue, new Error(`one is after tasks of the queue ${other}, whose rows wait`));
      break;
    }
    earlier.add(queue);
    free.push(order);
  }
  for (const some of chunks([...groupBy(free, ({ row }) => row.queue)], AT_ONCE))
    await Promise.all(some.map(([name, ofQueue]) => sendQueue(belfry, name, ofQueue, sent, untilMs)));
  return sent;
}
