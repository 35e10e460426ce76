import type { Shard } from "@belfry/shared/model";
import { STATES, type State } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./counts.lua", import.meta.url), { acknowledges: false });

export interface Counts {
  /** `overdue` is the part of `scheduled` whose time has passed. */
  counts: Record<State | "overdue", number>;
  schedules: number;
  oldestOverdueAtMs?: number;
}

export function countTasks(store: Store, queue: string): Promise<Counts> {
  return countShards(store, store.keys.shardsOf(queue));
}

export async function countShards(store: Store, shards: Shard[]): Promise<Counts> {
  type Reply = [byState: number[], overdue: number, oldestMs: number | null, schedules: number];
  const replies = await Promise.all(shards.map((shard) => runOnShard<Reply>(store, script, shard, {})));
  const sum = (pick: (reply: Reply) => number | undefined): number =>
    replies.reduce((total, reply) => total + (pick(reply) ?? 0), 0);
  const byState = Object.fromEntries(STATES.map((state, index) => [state, sum(([counts]) => counts[index])]));
  const oldest = replies.flatMap(([, , oldestMs]) => oldestMs ?? []);
  return {
    counts: { ...(byState as Record<State, number>), overdue: sum(([, overdue]) => overdue) },
    schedules: sum(([, , , schedules]) => schedules),
    oldestOverdueAtMs: oldest.length > 0 ? Math.min(...oldest) : undefined,
  };
}
