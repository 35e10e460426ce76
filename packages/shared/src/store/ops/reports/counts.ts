import { type Shard, STATES, type State } from "@belfry/shared/model";
import { type Store, sharedScript } from "../../runtime/index.ts";

const LATE_IN = ["free", "group", "slots"] as const;

export interface Counts {
  /** `overdue` is the part of `scheduled` whose time has passed. */
  counts: Record<State | "overdue", number>;
  schedules: number;
  oldestOverdueAtMs?: number;
  /** The overdue tasks again, by the kind of line that they are in. */
  late: Record<(typeof LATE_IN)[number], Late>;
}

export interface Late {
  tasks: number;
  oldestAtMs?: number;
}

const countShard = sharedScript<void, Counts>("counts");

const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);

function join(parts: Late[]): Late {
  const oldest = parts.flatMap(({ oldestAtMs }) => oldestAtMs ?? []);
  return {
    tasks: sum(parts.map(({ tasks }) => tasks)),
    oldestAtMs: oldest.length > 0 ? Math.min(...oldest) : undefined,
  };
}

export const countTasks = (store: Store, queue: string): Promise<Counts> =>
  countShards(store, store.keys.shardsOf(queue));

export async function countShards(store: Store, shards: Shard[]): Promise<Counts> {
  const all = await Promise.all(shards.map((shard) => countShard(store, shard)));
  const late = Object.fromEntries(LATE_IN.map((kind) => [kind, join(all.map(({ late }) => late[kind]))]));
  const byState = STATES.map((state) => [state, sum(all.map(({ counts }) => counts[state]))]);
  const overdue = join(Object.values(late));
  return {
    counts: { ...Object.fromEntries(byState), overdue: overdue.tasks },
    schedules: sum(all.map(({ schedules }) => schedules)),
    oldestOverdueAtMs: overdue.oldestAtMs,
    late: late as Counts["late"],
  };
}
