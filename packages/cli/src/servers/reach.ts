import { createLog, type RedisSettings, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { connectStore, type Store } from "@belfry/shared/store";
import type { Settings } from "../settings/settings.ts";

const TRIES = 25;

/** For a command, which does not wait for a server as a service does. It throws why the server cannot be reached. */
export async function reachStore(redis: RedisSettings, { namespace, partitions, testClock }: Settings): Promise<Store> {
  // The connection logs why it failed, with advice.
  let lastWarning = "no answer";
  const log = Object.assign(createLog("store", "silent"), {
    warn(message: unknown) {
      lastWarning = String(message).replace(", trying again", "");
    },
  });
  const store = connectStore({ redis, namespace, partitions, testClock }, log);
  for (let tries = 0; tries < TRIES; tries++) {
    try {
      await store.clock.measure();
      return store;
    } catch (error) {
      if (!(error instanceof StoreUnavailable)) lastWarning = (error as Error).message;
      await sleep(100);
    }
  }
  store.redis.close();
  throw new StoreUnavailable(lastWarning);
}
