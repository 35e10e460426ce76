import { leftoversOf } from "@belfry/shared/model";
import { draft, members, openStore, put } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { afterAll, expect, inject, test } from "vitest";
import { countTasks } from "../reports/counts.ts";
import { createTasks } from "../tasks/create.ts";
import { readTimers } from "../upkeep/timers.ts";
import { sweep } from "../upkeep/upkeep.ts";
import { changeQueue, deleteQueue, ensureQueue } from "./change.ts";
import { finishCopies } from "./copy.ts";
import { readQueue, saveQueue } from "./document.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());
const shardOf = (queue) => ({ queue, partition: 0 });

test("concurrent changes to one queue all land", async () => {
  await ensureQueue(store, "busy");
  await Promise.all(
    range(8).map((n) =>
      changeQueue(store, "busy", (queue) => ({ ...queue, secrets: [...queue.secrets, { secret: `${n}` }] })),
    ),
  );
  expect((await readQueue(store, "busy")).secrets).toHaveLength(9);
});

test("a copy that its api never made is finished by a poller", async () => {
  const old = await ensureQueue(store, "half");
  await saveQueue(store, "half", old.version, { ...old, settings: { retention: "1s" } }, true);
  let n = 0;
  await until(async () => {
    await finishCopies(store);
    return (await put(store, shardOf("half"), `t${n++}`, { queueVersion: old.version })).outcome === "stale-queue";
  });
});

test("a deletion without force never erases a task that is being created", async () => {
  for (const turns of range(14)) {
    const name = `race${turns}`;
    const { version } = await ensureQueue(store, name);
    const deleting = deleteQueue(store, name, false);
    for (const _ of range(turns)) await readQueue(store, name);
    const { outcome } = await put(store, shardOf(name), "a", { queueVersion: version });
    expect([outcome, await deleting]).toEqual(
      outcome === "created" ? ["created", "holds-tasks"] : ["stale-queue", "deleted"],
    );
  }
});

test("a deleted queue's tags are swept away, but not those of a new queue with its name", async () => {
  await ensureQueue(store, "gone");
  for (const page of range(3)) {
    await createTasks(
      store,
      shardOf("gone"),
      range(200).map((n) => draft(`t${page}-${n}`, { tags: ["x"], payload: "1".repeat(2000) })),
    );
  }
  await deleteQueue(store, "gone", true);
  expect((await countTasks(store, "gone")).counts.scheduled).toBe(0);
  await put(store, shardOf("gone"), "t0-0", { tags: ["x"], queueVersion: (await ensureQueue(store, "gone")).version });

  const remains = shardOf(
    (await readTimers(store, 0, 100)).find(({ queue }) => queue.startsWith(leftoversOf("gone", ""))).queue,
  );
  await until(async () => {
    await sweep(store, remains);
    return (await members(store, remains, "records")).length === 0;
  });
  expect(await members(store, remains, "tags")).toEqual(["x\0gone\0t0-0"]);
});
