import { DAY_MS } from "@belfry/shared/model";
import { changeQueue, newSecret, qstashKeys } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { queueNotFound } from "../tasks/problems.ts";
import { ownQueue, QUEUE, type Request, type Route } from "./route.ts";

export function keyRoutes({ store }: ApiContext): Route[] {
  async function rotate({ caller, audit }: Request): Promise<object> {
    await ownQueue(store, caller);
    const [newest, expiresAtMs] = [{ secret: newSecret() }, Math.floor(store.clock.nowMs()) + DAY_MS];
    const changed = await changeQueue(store, QUEUE, (queue) => ({
      ...queue,
      secrets: [newest, ...queue.secrets.slice(0, 1).map(({ secret }) => ({ secret, expiresAtMs }))],
    }));
    if (typeof changed === "string") throw queueNotFound(QUEUE);
    await audit("secret.rotate", { overlapMs: DAY_MS });
    return qstashKeys(changed.queue.secrets);
  }

  return [
    ["GET", "/keys", "manage", async ({ caller }) => qstashKeys((await ownQueue(store, caller)).secrets)],
    ["POST", "/keys/rotate", "manage", rotate],
  ];
}
