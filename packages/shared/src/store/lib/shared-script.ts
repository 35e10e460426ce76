import type { Shard } from "@belfry/shared/model";
import { coalesce, type Program } from "@belfry/shared/platform";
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

/** A script whose calls for one partition, in one turn of the event loop, become one. It must be safe to repeat. */
export function loadSharedScript(file: URL, options: Pick<Program, "acknowledges">): SharedScript {
  const script = loadScript(file, { ...options, servesMany: true });
  const joiners = new WeakMap<Store, (partition: number, call: Call) => Promise<unknown>>();

  function runAll(store: Store, calls: Call[]): Promise<unknown[]> {
    const keys = calls.flatMap(({ shard }) => store.keys.ofScript(shard, script));
    const args = calls.flatMap(({ shard, input }) => [shard.queue, input]);
    return run(store, script, keys, args);
  }

  function joinerOf(store: Store): (partition: number, call: Call) => Promise<unknown> {
    const joiner =
      joiners.get(store) ??
      coalesce<number, Call, unknown>({
        keyOf: String,
        maxItems: SHARDS_PER_CALL,
        bytes: { max: SCRIPT_TASKS, of: ({ tasks }) => tasks },
        run: (_, calls) => runAll(store, calls),
      });
    joiners.set(store, joiner);
    return joiner;
  }

  return async <Reply>(store: Store, shard: Shard, input: object, tasks: number) => {
    const call = { shard, input: JSON.stringify(input), tasks };
    // Where it failed among others, it runs again alone, for an error that says why.
    return ((await joinerOf(store)(shard.partition, call)) ?? (await runAll(store, [call]))[0]) as Reply;
  };
}
