import type { Shard } from "@belfry/shared/model";
import { coalesce, messageOf } from "@belfry/shared/platform";
import { SCRIPT_BYTES, SCRIPT_TASKS } from "./constants.ts";
import { loadForShards, run, type ScriptOptions } from "./script.ts";
import type { Store } from "./store.ts";

const SHARDS_PER_CALL = 16;

interface Call {
  shard: Shard;
  json: string;
  attached: string[];
  /** Of what one call may do, by its tasks or its bytes. */
  share: number;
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
    const keys = calls.map(({ shard }) => store.keys.prefixOf(shard.partition));
    const [heads, attachments]: [(string | number)[], string[]] = [[calls.length], []];
    for (const { shard, json, attached } of calls) {
      heads.push(shard.queue, json, attachments.length);
      attachments.push(...attached);
    }
    return run(store, load(), keys, heads.concat(attachments));
  }

  const joinerFor = (store: Store) =>
    coalesce<number, Call, unknown>({
      keyOf: (partition) => (store.redis.isCluster || partedStores.has(store) ? String(partition) : ""),
      maxItems: SHARDS_PER_CALL,
      bytes: { max: 1, of: ({ share }) => share },
      run: (_, calls) =>
        runAll(store, calls).catch((error) => {
          if (!messageOf(error).includes("CROSSSLOT")) throw error;
          partedStores.add(store);
          return [];
        }),
    });

  return async (store: Store, shard: Shard, input: Input, tasks = 1, attached: string[] = []): Promise<Reply> => {
    const join = joiners.get(store) ?? joinerFor(store);
    joiners.set(store, join);
    const bytes = attached.reduce((sum, { length }) => sum + length, 0);
    const share = Math.max(tasks / SCRIPT_TASKS, bytes / SCRIPT_BYTES);
    const call = { shard, json: JSON.stringify(input ?? {}), attached, share };
    // Where it failed among others, or they left it no room, it runs alone. An error then says why.
    return ((await join(shard.partition, call)) ?? (await runAll(store, [call]))[0]) as Reply;
  };
}
