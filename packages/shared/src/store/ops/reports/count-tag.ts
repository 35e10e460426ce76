import { type Shard, STATES, type State } from "@belfry/shared/model";
import { SCRIPT_TASKS, type Store, sharedScript } from "../../runtime/index.ts";

const MOST_COUNTED = 100_000;

type Counted = { counts: Partial<Record<State, number>>; seen: number; afterId?: string };

const run = sharedScript<object, Counted>("count-tag");

/** A queue's tasks with a tag, by state. Unless it is `exact`, it has stopped at its bound. */
export async function countTag(store: Store, queue: string, tag: string) {
  const counts = Object.fromEntries(STATES.map((state) => [state, 0])) as Record<State, number>;
  let left: { shard: Shard; afterId?: string }[] = store.keys.shardsOf(queue).map((shard) => ({ shard }));
  for (let seen = 0; left.length > 0 && seen <= MOST_COUNTED; ) {
    // A few scripts' worth at a time, so that deliveries get their turn in Redis in between.
    const count = Math.ceil((8 * SCRIPT_TASKS) / Math.max(2, left.length));
    const replies = await Promise.all(
      left.map(({ shard, afterId }) => run(store, shard, { tag, afterId, count }, count)),
    );
    for (const reply of replies) {
      seen += reply.seen;
      for (const state of STATES) counts[state] += reply.counts[state] ?? 0;
    }
    left = left.map(({ shard }, at) => ({ shard, afterId: replies[at]?.afterId })).filter(({ afterId }) => afterId);
  }
  return { counts, exact: left.length === 0 };
}
