import { afterAll, beforeAll, expect, inject } from "vitest";
import { deploy } from "./processes.ts";
import { startReceiver } from "./receiver.ts";
import { startLoneRedis } from "./servers.ts";

export const MODES = ["standalone", "cluster"] as const;

/** One Belfry and one receiver for the tests of a file or a `describe`. */
export function useBelfry(mode: "standalone" | "cluster", settings = {}, roles?: string[]) {
  let queues = 0;
  const belfry = {
    /** A new queue, whose target answers with `answer`. */
    async queue(answer?, queueSettings = {}) {
      const target = belfry.receiver.target(answer);
      const queue = belfry.admin.queue(`q${queues++}`);
      const reply = await queue.configure({ target: { url: target.url }, ...queueSettings });
      expect(reply.status, reply.text).toBe(201);
      return Object.assign(queue, { target });
    },
    pullQueue: (queueSettings = {}) => belfry.queue(undefined, { target: null, pull: true, ...queueSettings }),
  };
  let ownRedis;
  beforeAll(async () => {
    // The slow tests share no servers.
    ownRedis = inject("servers") ? undefined : await startLoneRedis();
    const servers = inject("servers") ?? ownRedis.env;
    Object.assign(belfry, await deploy(mode, servers, settings, roles), { receiver: await startReceiver() });
    belfry.admin = settings.BELFRY_ADMIN_KEY ? belfry.api.as(settings.BELFRY_ADMIN_KEY) : belfry.api;
  });
  afterAll(async () => {
    await belfry.stop?.();
    await ownRedis?.stop();
    belfry.receiver?.close();
    expect(belfry.output()).not.toMatch(/"level":"(error|fatal)"|Warning:/);
  });
  return belfry;
}

export const QUICK_RETRY = { initialDelay: "10ms", maxDelay: "10ms" };

/** The paths of a 400's fields. */
export function refusedFields(reply) {
  expect(reply.status, reply.text).toBe(400);
  return reply.body.errors.map(({ path }) => path);
}
