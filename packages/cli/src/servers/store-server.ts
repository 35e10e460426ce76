import { existsSync, statfsSync } from "node:fs";
import { totalmem } from "node:os";
import { join } from "node:path";
import { limits } from "@belfry/shared/model";
import { SetupError } from "@belfry/shared/platform";
import type { Settings } from "../settings/settings.ts";
import type { Child } from "./child.ts";
import { startKvrocks } from "./kvrocks.ts";
import { startRedis } from "./redis.ts";

/** By BELFRY_STORE. Each keeps its data in a folder of its `name`, with a `.conf`, a `.log` and a `.pid` of that name. */
export const STORE_SERVERS = {
  memory: { title: "Redis", name: "redis", program: "redis-server", start: startRedis },
  disk: { title: "Kvrocks", name: "kvrocks", program: "kvrocks", start: startKvrocks },
} as const;

export type StoreKind = keyof typeof STORE_SERVERS;

/** An empty store beside the one that has the tasks would look as if they were lost. */
export function refuseOtherStore(dataDir: string, kind: StoreKind): void {
  const other = kind === "disk" ? "memory" : "disk";
  const isThere = (one: StoreKind): boolean => existsSync(join(dataDir, STORE_SERVERS[one].name));
  if (isThere(other) && !isThere(kind))
    throw new SetupError(
      `${dataDir} has the store of a ${STORE_SERVERS[other].title}. Set BELFRY_STORE=${other} to go on with it, or choose another BELFRY_DATA_DIR. \`belfry copy-store\` moves a store: see docs/guides/disk.md.`,
    );
}

/** What Belfry's own processes need beside the store. */
const OWN_BYTES = 512 * 2 ** 20;

/** Half of what is left, since Redis may need as much again while it rewrites its file. */
export const memoryBoundWithin = (bytes: number): number => Math.floor(Math.max(bytes / 8, (bytes - OWN_BYTES) / 2));

/** The lines of its configuration that come from the settings. With a bound, a full Redis refuses tasks, and is not killed. */
export function configOf({ store, redisMemoryBytes }: Settings): string[] {
  const availableBytes = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return store === "memory" ? [`maxmemory ${redisMemoryBytes ?? memoryBoundWithin(availableBytes)}`] : [];
}

/** A server on a full disk cannot even log why it stops. Its last write, which it takes back, may have been a large one. */
export function refuseFullDisk(dataDir: string): void {
  const { bavail, bsize } = statfsSync(dataDir);
  if (bavail * bsize >= 2 * limits.requestBytes) return;
  throw new SetupError(
    `The disk of ${dataDir} is full: it has ${Math.floor((bavail * bsize) / 1024)} KiB free. Stored tasks are safe. Make room on it, and start Belfry again.`,
  );
}

/** Throws why a server that was not asked to stop has stopped. */
export function explainStop(title: string, server: Child, dataDir: string, logs: string): never {
  if (server.killedBy() === "SIGKILL")
    throw new SetupError(
      `${title} was killed, as the system does when it runs out of memory. Stored tasks are safe. Free some memory, or lower BELFRY_REDIS_MEMORY, and start Belfry again.`,
    );
  refuseFullDisk(dataDir);
  throw new SetupError(`${title} stopped. Its log is ${logs}. Stored tasks are safe; start Belfry again.`);
}
