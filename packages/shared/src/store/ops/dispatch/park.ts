import type { Ref, Shard } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import { SCRIPT_TASKS, type Store, shardScript } from "../../runtime/index.ts";
import { type HostLine, hostLine, readRefs } from "./refs.ts";

const runPark = shardScript<object, boolean[]>("park");
const runRead = shardScript<{ line: string; count: number }, string>("read-line");
const runRemind = shardScript<void, string>("remind");

/** Answers the refs that it did not park. Lines take memory, so a full Redis refuses this. */
export async function park(store: Store, shard: Shard, refs: Ref[], { onlyJoins = false } = {}): Promise<Ref[]> {
  const left: Ref[] = [];
  for (const some of chunks(refs, SCRIPT_TASKS)) {
    const input = { onlyJoins, ids: some.map(({ id }) => id), versions: some.map(({ version }) => version) };
    const areParked = await runPark(store, shard, input);
    left.push(...some.filter((_, index) => !areParked[index]));
  }
  return left;
}

export async function readLine(store: Store, shard: Shard, line: HostLine, count: number): Promise<Ref[]> {
  return readRefs(await runRead(store, shard, { line: hostLine(line), count }));
}

export async function reminders(store: Store, shard: Shard): Promise<Ref[]> {
  return readRefs(await runRemind(store, shard)).map((ref) => ({ ...ref, isReminder: true }));
}
