import { createTasks } from "@belfry/shared/store";
import { draft, openStore } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { judgeShards } from "../faults/kills.ts";
import { ownServer } from "./belfry-on.ts";

const shard = { queue: "q", partition: 0 };

/** Kills Kvrocks while it does nothing but create tasks, until a script is found half written or `kills` are over. */
async function wrongAfterKills(kills: number, prepare = (_store, _url) => undefined) {
  const { url, servers, restart } = await ownServer("disk");
  const store = await openStore(url);
  onTestFinished(() => store.redis.close());
  prepare(store, url);
  let ids = 0;
  for (const kill of range(kills)) {
    const ofKill = { ...shard, queue: `q${kill}` };
    let stored = 0;
    const create = () =>
      createTasks(
        store,
        ofKill,
        range(200).map(() => draft(`${ids++}`, { tags: [`${ids}`], wantsTask: false })),
      );
    await until(create);
    const creating = range(3).map(async () => {
      while (await create().catch(() => false)) stored += 200;
    });
    await until(() => stored > 0);
    await servers.Kvrocks.stop("SIGKILL");
    await Promise.all(creating);
    await restart();
    const { tasks, wrong } = await judgeShards(store, [ofKill]);
    if (wrong.length > 0) return wrong;
    expect([tasks > stored, tasks % 200]).toEqual([true, 0]);
  }
  return [];
}

test("kill -9 leaves each script whole or undone", async () => {
  expect(await wrongAfterKills(10)).toEqual([]);
});

test("that check finds half of one, where scripts run outside a transaction", async () => {
  const wrong = await wrongAfterKills(100, (store, url) => {
    const bare = new Redis(url, { maxRetriesPerRequest: 0, retryStrategy: () => 20 }).on("error", () => undefined);
    onTestFinished(() => bare.disconnect());
    vi.spyOn(store.redis, "evaluate").mockImplementation((script, keys, args) =>
      bare.callBuffer("eval", [script.onDisk().source, keys.length, ...keys, ...args]),
    );
  });
  expect(wrong[0]).toMatch(/no set|no record|miscounted/);
});
