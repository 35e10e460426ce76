import { afterAll, beforeEach, inject } from "vitest";
import { openStore } from "./store.ts";

/** For a file of tests: its store, and a shard whose queue is new in each test. */
export async function useShard() {
  const [store, shard] = [await openStore(inject("servers").BELFRY_REDIS_URL), { queue: "", partition: 0 }];
  let queues = 0;
  beforeEach(() => {
    shard.queue = `q${queues++}`;
  });
  afterAll(() => store.redis.close());
  return { store, shard };
}
