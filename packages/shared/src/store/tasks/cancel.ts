import type { Shard } from "@belfry/shared/model";
import { loadScript } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { type Answer, serve, type TaskRequest, withNewVersions } from "./request.ts";

const script = loadScript(new URL("./cancel.lua", import.meta.url), { acknowledges: true });

export type CancelRequest = TaskRequest & { force?: boolean };
export type CancelOutcome =
  "cancelled" | "already-cancelled" | "cancelling" | "running" | "finished" | "missing" | "version-differs";

export function cancelTasks(store: Store, shard: Shard, requests: CancelRequest[]): Promise<Answer<CancelOutcome>[]> {
  return serve(store, script, shard, withNewVersions(requests));
}
