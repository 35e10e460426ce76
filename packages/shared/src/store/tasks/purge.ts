import type { Shard } from "@belfry/shared/model";
import { loadScript } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { type Answer, serve, type TaskRequest } from "./request.ts";

const script = loadScript(new URL("./purge.lua", import.meta.url), { acknowledges: true });

export type PurgeOutcome = "purged" | "missing" | "version-differs";

export function purgeTasks(store: Store, shard: Shard, requests: TaskRequest[]): Promise<Answer<PurgeOutcome>[]> {
  return serve(store, script, shard, requests);
}
