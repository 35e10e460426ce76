import { type Belfry, BelfryError } from "@belfry/client";
import { createLog, type RedisSettings, StoreUnavailable } from "@belfry/shared/platform";
import { checkServers, FORMAT, migrate } from "@belfry/shared/store";
import { reachStore } from "../servers/reach.ts";
import type { Settings } from "../settings/settings.ts";
import type { Session } from "./action.ts";

type Formats = Awaited<ReturnType<Belfry["upgrade"]>>;

async function onStore(redis: RedisSettings, settings: Settings): Promise<Formats> {
  const store = await reachStore(redis, settings);
  try {
    await checkServers(store);
    return await migrate(store, createLog("upgrade", "silent"), { key: null, by: "belfry upgrade" });
  } catch (error) {
    store.leftBehind.signal.throwIfAborted();
    if (!(error instanceof StoreUnavailable)) throw error;
    throw new StoreUnavailable(`Redis did not answer: ${error.message}. Run \`belfry upgrade\` again.`);
  }
}

/** A load balancer leads to the older apis, since those that stand by are not ready. */
async function throughApi(belfry: Belfry, { url }: Settings): Promise<Formats> {
  const formats = await belfry.upgrade().catch((error) => {
    if (!(error instanceof BelfryError && [404, 409].includes(error.status))) throw error;
  });
  if (formats?.format === FORMAT) return formats;
  throw new Error(
    `The api at ${url} is of another release, and has not brought the store to format ${FORMAT}. Run this with the services' BELFRY_REDIS_URL, or with BELFRY_URL at an api of this release.`,
  );
}

export async function upgrade({ belfry, settings, out }: Session): Promise<void> {
  const { format, previousFormat } = await (settings.redis
    ? onStore(settings.redis, settings)
    : throughApi(belfry, settings));
  const told = `The store ${format === previousFormat ? "already" : "now"} has format ${format}.`;
  await out.one({ format, previousFormat }, told);
}
