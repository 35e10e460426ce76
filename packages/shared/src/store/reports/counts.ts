import { type Shard, STATES, type State } from "@belfry/shared/model";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";

const countShard = loadSharedScript(new URL("./counts.lua", import.meta.url), { acknowledges: false });

export interface Counts {
  /** `overdue` is the part of `scheduled` whose time has passed. */
  counts: Record<State | "overdue", number>;
  schedules: number;
  oldestOverdueAtMs?: number;
  /** The overdue tasks again, by what they wait for: nothing of their own, their host, or their group. */
  free: Late;
  parked: Late;
  linedUp: Late;
}

export interface Late {
  tasks: number;
  oldestAtMs?: number;
}

export function countTasks(store: Store, queue: string): Promise<Counts> {
  return countShards(store, store.keys.shardsOf(queue));
}

export async function countShards(store: Store, shards: Shard[]): Promise<Counts> {
  type LateReply = [tasks: number, oldestMs: number | null];
  type Reply = [byState: number[], free: LateReply, parked: LateReply, linedUp: LateReply, schedules: number];
  const replies = await Promise.all(shards.map((shard) => countShard<Reply>(store, shard, {}, 1)));
  const sum = (counts: (number | undefined)[]): number =>
    counts.reduce<number>((total, count) => total + (count ?? 0), 0);
  function join(parts: LateReply[]): Late {
    const oldest = parts.flatMap(([, oldestMs]) => oldestMs ?? []);
    return {
      tasks: sum(parts.map(([tasks]) => tasks)),
      oldestAtMs: oldest.length > 0 ? Math.min(...oldest) : undefined,
    };
  }
  const byState = STATES.map((state, index) => [state, sum(replies.map(([counts]) => counts[index]))]);
  const overdue = join(replies.flatMap(([, free, parked, linedUp]) => [free, parked, linedUp]));
  return {
    counts: { ...Object.fromEntries(byState), overdue: overdue.tasks },
    schedules: sum(replies.map(([, , , , schedules]) => schedules)),
    oldestOverdueAtMs: overdue.oldestAtMs,
    free: join(replies.map(([, free]) => free)),
    parked: join(replies.map(([, , parked]) => parked)),
    linedUp: join(replies.map(([, , , linedUp]) => linedUp)),
  };
}
