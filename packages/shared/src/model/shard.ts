/** One queue's share of one partition: what a script works on. */
export interface Shard {
  queue: string;
  partition: number;
}

export const shardKey = ({ queue, partition }: Shard): string => `${partition}/${queue}`;

/** An invitation to start a task. Losing or repeating one is harmless, because the store decides. */
export interface Ref {
  id: string;
  version: string;
  dueAtMs: number;
  /** Absent for the default. */
  priority?: number;
  /** Stands for the host of the task's own target, as host.lua names it. Absent where that is its queue's. */
  host?: string;
  /** It only tells a worker that the host has a line in this shard. */
  isReminder?: boolean;
  /** Its worker took it straight from the store. */
  isRescued?: boolean;
  /** The store has refused to start it ahead. */
  waitsUntilDue?: boolean;
}

/** How many tasks for this host may share a request, whichever their shards. */
export const bundleSizeOf = (host: string): number => Number((host && /\*([1-9]\d{0,3})$/.exec(host)?.[1]) || 1);

export interface ShardRefs {
  shard: Shard;
  refs: Ref[];
}

/** Work that has stood still for this long is taken over, without waiting to learn what has failed. */
export const STALL_MS = 250;
