import type { Shard } from "@belfry/shared/model";
import { loadScript } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { type Answer, serve, type TaskRequest, withNewVersions } from "./request.ts";

const script = loadScript(new URL("./redrive.lua", import.meta.url), { acknowledges: true });

export type RedriveRequest = TaskRequest & { delayMs: number };
export type RedriveOutcome = "redriven" | "scheduled" | "running" | "finished" | "missing" | "version-differs";

export function redriveTasks(
  store: Store,
  shard: Shard,
  requests: RedriveRequest[],
): Promise<Answer<RedriveOutcome>[]> {
  return serve(store, script, shard, withNewVersions(requests));
}
