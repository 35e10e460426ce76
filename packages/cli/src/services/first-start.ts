import { lookup } from "node:dns/promises";
import { formatAddress, type Log, messageOf, type RedisUrl, SetupError } from "@belfry/shared/platform";
import { refuseForgetful, type Store, succeedFormer } from "@belfry/shared/store";
import { reachStore } from "../servers/reach.ts";
import type { Settings } from "../settings/settings.ts";

/** The manifests name a former server for every installation, and a new one never had it. */
async function exists({ addresses }: RedisUrl): Promise<boolean> {
  const lookups = await Promise.allSettled(addresses.map(({ host }) => lookup(host)));
  return lookups.some((one) => one.status === "fulfilled" || one.reason.code !== "ENOTFOUND");
}

/** Refuses to make a store that would be lost, or that would stand empty beside the one that has the tasks. */
export async function checkFirstStart(store: Store, settings: Settings, log: Log): Promise<void> {
  if (!settings.redisIsDisposable && !settings.testClock) await refuseForgetful(store);
  const url = settings.formerRedisUrl;
  if (!url || !(await exists(url))) return;
  const former = await reachStore({ ...settings.redisAccess, url, minReplicas: 0 }, settings).catch((error) => {
    log.warn(messageOf(error).replace("BELFRY_REDIS_URL", "BELFRY_FORMER_REDIS_URL"));
    throw error;
  });
  if (await succeedFormer(store, former).finally(() => former.redis.close())) return;
  throw new SetupError(
    `This server has no store, and ${url.addresses.map(formatAddress)} (BELFRY_FORMER_REDIS_URL) has one, whose tasks would never run. Go back to that server, or move the store with \`belfry copy-store\`: see docs/guides/disk.md.`,
  );
}
