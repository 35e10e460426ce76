import { Problem, takeBody } from "@belfry/shared/input";
import { durationMs, isoTime, itemJson, type Queue } from "@belfry/shared/model";
import { type Store, tokenFor } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { QUEUE_PATH, type Route, route } from "../http/route.ts";
import type { Begun } from "../open/supply.ts";
import type { Takes } from "../open/takes.ts";
import type { Timeouts } from "../open/timeouts.ts";
import { existingQueue } from "../tasks/problems.ts";

const NOT_PULL = new Problem(
  "not_pull",
  'This queue pushes its tasks to a target. Only a queue with "pull": true has tasks to take.',
);

async function pullQueue(store: Store, name: string): Promise<Queue> {
  const queue = await existingQueue(store, name);
  if (!queue.settings.pull) throw NOT_PULL;
  return queue;
}

function takenJson(store: Store, { task, holding, timeoutMs }: Begun): string {
  const { startedAtMs, leaseMs } = holding;
  return itemJson(task, {
    token: tokenFor(store, holding),
    leaseExpiresAt: isoTime(startedAtMs + leaseMs),
    leaseMs,
    timeoutMs,
  });
}

export function takeRoutes({ store }: ApiContext, takes: Takes, timeouts: Timeouts): Route[] {
  return [
    route({
      method: "POST",
      path: `${QUEUE_PATH}/take`,
      name: "takeTasks",
      group: "Attempts",
      summary: "Take due tasks from a pull queue",
      description: "It answers as soon as any is due. Each is an open attempt, which its `token` ends or extends.",
      access: "write",
      body: takeBody,
      bodyIsOptional: true,
      replies: { 200: ["By priority, and then oldest first.", replies.taken], 409: ["`not_pull`.", replies.problem] },
      async handle({ queue: name, body: { max, wait, lease }, hangUp }) {
        const wish = {
          max: max ?? 1,
          waitMs: durationMs(wait ?? "0s"),
          leaseMs: lease ? durationMs(lease) : undefined,
        };
        const known = takes.knownQueue(name, wish);
        const begun = await takes.take(known ?? (await pullQueue(store, name)), wish, hangUp());
        for (const { holding } of begun) timeouts.watch(holding, holding.leaseMs);
        // For the cause, where a new reading of the queue has ended it.
        if (begun.length === 0 && takes.isDismissed(name)) await pullQueue(store, name);
        return { status: 200, json: `{"items":[${begun.map((one) => takenJson(store, one)).join(",")}]}` };
      },
    }),
  ];
}
