import type { Shard } from "@belfry/shared/model";
import { coalesce, messageOf } from "@belfry/shared/platform";
import { SCRIPT_TASKS } from "./constants.ts";
import { loadForShards, run, type ScriptOptions } from "./script.ts";
import type { Store } from "./store.ts";

const SHARDS_PER_CALL = 16;

interface Call {
  shard: Shard;
  json: string;
  tasks: number;
}

/** Those behind a proxy that looks like one Redis, and has several. They refuse a call that spans partitions. */
const partedStores = new WeakSet<Store>();

/**
 * As `shardScript`, but the calls of one turn of the event loop become one: on a cluster, those for one partition. It must
 * be safe to repeat. `tasks` is about how many a call will handle.
 */
export function sharedScript<Input, Reply = void>(name: string, options?: ScriptOptions) {
  const load = loadForShards(name, options);
  const joiners = new WeakMap<Store, (partition: number, call: Call) => Promise<unknown>>();

  function runAll(store: Store, calls: Call[]): Promise<unknown[]> {
    const keys = ([] as string[]).concat(...calls.map(({ shard }) => store.keys.ofScript(shard, load())));
    return run(store, load(), keys, [calls.length, ...calls.flatMap(({ shard, json }) => [shard.queue, json])]);
  }

  const joinerFor = (store: Store) =>
    coalesce<number, Call, unknown>({
      keyOf: (partition) => (store.redis.isCluster || partedStores.has(store) ? String(partition) : ""),
      maxItems: SHARDS_PER_CALL,
      bytes: { max: SCRIPT_TASKS, of: ({ tasks }) => tasks },
      run: (_, calls) =>
        runAll(store, calls).catch((error) => {
          if (!messageOf(error).includes("CROSSSLOT")) throw error;
          partedStores.add(store);
          return [];
        }),
    });

  return async (store: Store, shard: Shard, input: Input, tasks = 1): Promise<Reply> => {
    const join = joiners.get(store) ?? joinerFor(store);
    joiners.set(store, join);
    const call = { shard, json: JSON.stringify(input ?? {}), tasks };
    // Where it failed among others, or they left it no room, it runs alone. An error then says why.
    return ((await join(shard.partition, call)) ?? (await runAll(store, [call]))[0]) as Reply;
  };
}
