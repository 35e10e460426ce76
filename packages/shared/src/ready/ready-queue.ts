import type { ShardRefs } from "@belfry/shared/model";

/** The poller's end of the ready queue. It rejects when the refs may not have arrived. */
export type PublishRefs = (batch: ShardRefs & { canWait?: boolean }) => Promise<void>;

/** The worker's end. */
export interface RefSource {
  /** Hands over refs until `signal` aborts. `take` must not wait for anything. */
  consume(take: (batch: ShardRefs) => void, signal: AbortSignal): Promise<void>;
  isReady(): boolean;
}
