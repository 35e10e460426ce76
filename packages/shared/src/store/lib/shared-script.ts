import type { Shard } from "@belfry/shared/model";
import { coalesce, messageOf, type Program } from "@belfry/shared/platform";
import type { Store } from "../store.ts";
import { loadScript, run, SCRIPT_TASKS } from "./script.ts";

const SHARDS_PER_CALL = 16;

interface Call {
  shard: Shard;
  input: string;
  tasks: number;
}

/** `tasks` is about how many the call will handle. */
export type SharedScript = <Reply>(store: Store, shard: Shard, input: object, tasks: number) => Promise<Reply>;

/** Those behind a proxy that looks like one Redis, and has several. They refuse a call that spans partitions. */
const partedStores = new WeakSet<Store>();

/**
 * A script whose calls in one turn of the event loop become one: on a cluster, those for one partition. It must be safe
 * to repeat.
 */
export function loadSharedScript(file: URL, options: Pick<Program, "acknowledges">): SharedScript {
  const script = loadScript(file, { ...options, servesMany: true });
  const joiners = new WeakMap<Store, (partition: number, call: Call) => Promise<unknown>>();

  function runAll(store: Store, calls: Call[]): Promise<unknown[]> {
    const [keys, args]: [string[], string[]] = [[], []];
    for (const { shard, input } of calls) {
      keys.push(...store.keys.ofScript(shard, script));
      args.push(shard.queue, input);
    }
    return run(store, script, keys, args);
  }

  function joinerOf(store: Store): (partition: number, call: Call) => Promise<unknown> {
    const joiner =
      joiners.get(store) ??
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
    joiners.set(store, joiner);
    return joiner;
  }

  return async <Reply>(store: Store, shard: Shard, input: object, tasks: number) => {
    const call = { shard, input: JSON.stringify(input), tasks };
    // Where it failed among others, or they left it no room, it runs alone. An error then says why.
    return ((await joinerOf(store)(shard.partition, call)) ?? (await runAll(store, [call]))[0]) as Reply;
  };
}
