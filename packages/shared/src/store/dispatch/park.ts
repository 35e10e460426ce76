import type { Ref, Shard } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import { loadScript, runOnShard, SCRIPT_TASKS } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { readRefs } from "./refs.ts";

const parkScript = loadScript(new URL("./park.lua", import.meta.url), { acknowledges: false });
const readScript = loadScript(new URL("./read-line.lua", import.meta.url), { acknowledges: false });
const remindScript = loadScript(new URL("./remind.lua", import.meta.url), { acknowledges: false });

/** Answers the refs that it did not park. Lines take memory, so a full Redis refuses this. */
export async function park(store: Store, shard: Shard, refs: Ref[], { onlyJoins = false } = {}): Promise<Ref[]> {
  const left: Ref[] = [];
  for (const some of chunks(refs, SCRIPT_TASKS)) {
    const input = { onlyJoins, ids: some.map(({ id }) => id), versions: some.map(({ version }) => version) };
    const replies = await runOnShard<(Buffer | null)[]>(store, parkScript, shard, input);
    left.push(...some.filter((_, index) => !replies[index]));
  }
  return left;
}

export async function readLine(store: Store, shard: Shard, host: string, count: number): Promise<Ref[]> {
  return readRefs(await runOnShard<Buffer>(store, readScript, shard, { host, count }));
}

export async function reminders(store: Store, shard: Shard): Promise<Ref[]> {
  return readRefs(await runOnShard<Buffer>(store, remindScript, shard, {})).map((ref) => ({
    ...ref,
    isReminder: true,
  }));
}

export async function isParked({ redis, keys }: Store, queue: string, id: string): Promise<boolean> {
  const key = keys.ofShard(keys.shardOf(queue, id), "parked");
  return (await redis.command(key, "zscore", key, id)) !== null;
}
