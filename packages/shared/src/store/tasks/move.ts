import type { Shard, When } from "@belfry/shared/model";
import { loadScript } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { type Answer, serve, type TaskRequest, withNewVersions } from "./request.ts";

const script = loadScript(new URL("./move.lua", import.meta.url), { acknowledges: true });

export type MoveRequest = TaskRequest & When & { isExact?: boolean };
export type MoveOutcome = "moved" | "running" | "finished" | "missing" | "version-differs";

export function moveTasks(store: Store, shard: Shard, requests: MoveRequest[]): Promise<Answer<MoveOutcome>[]> {
  return serve(store, script, shard, withNewVersions(requests));
}
