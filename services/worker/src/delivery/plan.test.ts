import { changeQueue, claim, finish, start } from "@belfry/shared/store";
import { openStore, put } from "@belfry/tests/store";
import { expect, inject, onTestFinished, test } from "vitest";
import { planNotice } from "./plan.ts";

test("once its queue is deleted, a dead letter still goes out, and a later queue of that name hears nothing", async () => {
  const store = await openStore(inject("servers").BELFRY_REDIS_URL);
  onTestFinished(() => store.redis.close());
  const onFailure = { url: "http://alerts.test/" };
  const { queue } = await changeQueue(store, "q", (blank) => ({ ...blank, settings: { onFailure } }), {
    creates: true,
  });
  const startAll = async (shard) => (await start(store, shard, (await claim(store, shard)).refs, "token001")).starts;
  const shard = { queue: "q", partition: 0 };
  await put(store, shard, "a");
  await startAll(shard);
  const ended = {
    verdict: { kind: "dead", reason: "refused" },
    attempt: { startedAtMs: 1, durationMs: 1, status: 410 },
  };
  await finish(store, shard, [{ id: "a", token: "token001", ended }], { deadLetterTopic: true });
  const notices = (await startAll({ ...shard, queue: "q:notices" })).map(({ task }) => task);

  const targets = (current) =>
    Object.fromEntries(notices.map((task) => [task.spec.notice, planNotice(task, "q", current, "ns").target]));
  const topic = { topic: "ns.dead", key: "q/a" };
  expect(targets(queue)).toEqual({ topic, onFailure });
  expect(targets(undefined)).toEqual({ topic });
  expect(targets({ ...queue, createdAtMs: notices[0].createdAtMs + 1 })).toEqual({ topic });
});
