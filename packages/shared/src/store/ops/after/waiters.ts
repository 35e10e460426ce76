// A watch's entries in its shard's index, as watches.lua has them.
import type { Shard, Task } from "@belfry/shared/model";
import { readList, type Store } from "../../runtime/index.ts";
import type { TaskName } from "../tasks/read.ts";

export interface Waiter extends TaskName {
  nonce: string;
  /** It is stored by then, or never. */
  untilMs: number;
}

export const encodeWaiter = ({ queue, id, nonce, untilMs }: Waiter): string => [nonce, untilMs, queue, id].join("\0");

export function waiterIn(entry: string): Waiter {
  const [, flagAndNonce = "", untilMs, queue = "", id = ""] = entry.split("\0");
  return { queue, id, nonce: flagAndNonce.slice(1), untilMs: Number(untilMs) };
}

function entriesOf(store: Store, shard: Shard, section: string, count: number): Promise<string[]> {
  const range = [`(${section}\0`, `(${section}\x01`, "BYLEX", "LIMIT", 0, count];
  return readList(store, "zrange", store.keys.ofShard(shard, "watch_index"), ...range);
}

/** Some may have stopped waiting. */
export async function waitersOf(store: Store, shard: Shard, watchId: string, count: number): Promise<Waiter[]> {
  return (await entriesOf(store, shard, `w${watchId}`, count)).map(waiterIn);
}

/** The full id of an unfinished task that this one waits for. It has none where all have just ended. */
export async function awaitedBy(store: Store, queue: string, { spec, after }: Task): Promise<string | undefined> {
  for (const [watchId, partition] of Object.entries(after?.pending ?? {})) {
    const [entry] = await entriesOf(store, { queue: spec.after?.queue ?? queue, partition }, `m${watchId}`, 1);
    if (entry) return entry.split("\0")[1];
  }
  return undefined;
}
