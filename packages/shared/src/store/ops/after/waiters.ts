// A watch's entries in its shard's index, as watches.lua has them.
import type { Shard, Task } from "@belfry/shared/model";
import { readJson, readList, type Store, sharedScript } from "../../runtime/index.ts";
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

const runForget = sharedScript<object[]>("forget");

export const forgetWaiters = (
  store: Store,
  shard: Shard,
  waiters: { watchId: string; waiter: string; staysOn?: boolean }[],
) => runForget(store, shard, waiters, waiters.length);

/** Those that the task has yet to hear the last of. */
function watchesOf(queue: string, { spec, after }: Pick<Task, "spec" | "after">): { watchId: string; shard: Shard }[] {
  return Object.entries(after?.pending ?? {}).map(([watchId, partition]) => ({
    watchId,
    shard: { queue: spec.after?.queue ?? queue, partition },
  }));
}

/** For a wait that is over, or never began. If this fails, its watches last until their members have ended. */
export async function leaveWatches(
  store: Store,
  queue: string,
  task: Pick<Task, "id" | "spec" | "after">,
): Promise<void> {
  const waiter = task.after && encodeWaiter({ ...task.after, queue, id: task.id });
  await Promise.allSettled(
    watchesOf(queue, task).map(({ watchId, shard }) =>
      forgetWaiters(store, shard, [{ watchId, waiter: waiter as string }]),
    ),
  );
}

/** The members that are known to have failed, by the task or by its watches. Undefined if one of those has gone meanwhile. */
export async function failuresOf(store: Store, queue: string, task: Task): Promise<string[] | undefined> {
  const reading = watchesOf(queue, task).map(({ watchId, shard }) =>
    readJson<{ failedIds?: string[] }>(store, "hget", store.keys.ofShard(shard, "watches"), watchId),
  );
  const all = [task.after, ...(await Promise.all(reading))];
  return all.includes(undefined) ? undefined : [...new Set(all.flatMap((one) => one?.failedIds ?? []))];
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
export async function awaitedBy(store: Store, queue: string, task: Task): Promise<string | undefined> {
  for (const { watchId, shard } of watchesOf(queue, task)) {
    const [entry] = await entriesOf(store, shard, `m${watchId}`, 1);
    if (entry) return entry.split("\0")[1];
  }
  return undefined;
}
