import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { shardScript } from "@belfry/shared/store";
import { openStore } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { draw } from "./random.ts";

const oneState = shardScript("one-state", {
  modules: { "one-state": readFileSync(new URL("./one-state.lua", import.meta.url), "utf8") },
});
const SHARDS_AT_A_TIME = 8;

/** Each shard is judged in one script, so this may run beside Belfry. */
export async function judgeShards(store, shards) {
  const replies = [];
  for (const shard of shards) replies.push(await until(() => oneState(store, shard)));
  return {
    tasks: replies.reduce((sum, [count]) => sum + count, 0),
    wrong: replies.flatMap(([, wrong]) => wrong),
  };
}

/** Each kill comes while the store is catching up on the last, and so is mostly in the middle of a script. */
export const killsOfTheStore =
  (count: number) =>
  async ({ rig, load }) => {
    const [node] = rig.redis.nodes;
    const { BELFRY_REDIS_URL: url, BELFRY_NAMESPACE: namespace, BELFRY_PARTITIONS: partitions } = rig.env;
    const store = await openStore(url, { namespace, partitions: Number(partitions) });
    const shards = store.keys.shardsOf(load.queue);
    try {
      for (const kill of range(count)) {
        await load.withoutRedis(() => node.kill().then(() => node.start()));
        // A half-written script leaves its mark for good, so some shards are enough each time.
        const from = (kill * SHARDS_AT_A_TIME) % shards.length;
        assert.deepEqual((await judgeShards(store, shards.slice(from, from + SHARDS_AT_A_TIME))).wrong, []);
        await load.accepts();
        await until(() => load.history.tasks.filter(({ create }) => create?.status < 300).length > 100 * (kill + 1));
        await pause(400 * draw("kill", kill));
      }
      const { tasks, wrong } = await judgeShards(store, shards);
      assert.deepEqual([tasks > 100 * count, wrong], [true, []]);
    } finally {
      store.redis.close();
    }
  };
