import { existsSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@belfry/shared/platform";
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
      `${dataDir} has the store of a ${STORE_SERVERS[other].title}. Set BELFRY_STORE=${other} to go on with it, or choose another BELFRY_DATA_DIR. docs/disk.md says how to move a store.`,
    );
}
