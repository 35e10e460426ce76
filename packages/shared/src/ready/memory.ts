import type { ShardRefs } from "@belfry/shared/model";
import { aborted } from "@belfry/shared/platform";
import type { PublishRefs, RefSource } from "./ready-queue.ts";

/** The ready queue of a poller and a worker that share a process. It holds nothing: a ref goes straight across. */
export function memoryReadyQueue(): RefSource & { publish: PublishRefs } {
  let taker: ((batch: ShardRefs) => void) | undefined;
  return {
    async publish(batch) {
      if (!taker) throw new Error("the worker is not running");
      taker(batch);
    },
    async consume(take, signal) {
      taker = take;
      await aborted(signal);
      taker = undefined;
    },
    isReady: () => taker !== undefined,
  };
}
