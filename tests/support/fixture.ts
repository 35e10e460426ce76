import { afterAll, beforeAll, expect, inject } from "vitest";
import { deploy } from "./processes.ts";
import { startReceiver } from "./receiver.ts";
import { range } from "./until.ts";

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
    /** Tasks of another queue have been through the whole pipeline, so whatever could start has had its turn. */
    async aTurnPasses() {
      const other = await belfry.queue();
      await other.createAll(range(64).map((id) => ({ id, delay: "300ms" })));
      await other.counted({ succeeded: 64 });
    },
  };
  beforeAll(async () => {
    // Every change and count of a queue visits each partition, and one process has no use for many.
    const all = mode === "standalone" ? { BELFRY_PARTITIONS: "8", ...settings } : settings;
    Object.assign(belfry, await deploy(mode, inject("servers"), all, roles), { receiver: await startReceiver() });
    belfry.admin = settings.BELFRY_ADMIN_KEY ? belfry.api.as(settings.BELFRY_ADMIN_KEY) : belfry.api;
  });
  afterAll(async () => {
    await belfry.stop?.();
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
