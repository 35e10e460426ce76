import type { Shard } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { DIGEST_LENGTH, NONCE_LENGTH } from "../lib/layout.ts";
import { encodeContent } from "../lib/record.ts";
import { loadScript } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { type Answer, serve, type TaskRequest, withNewVersions } from "./request.ts";

const file = new URL("./cancel.lua", import.meta.url);
const script = loadScript(file, { acknowledges: true });
/** A stand-in takes memory, so a full Redis refuses it. */
const unlessFull = loadScript(file, { acknowledges: true, flags: "" });

export type CancelRequest = TaskRequest & { force?: boolean; final?: boolean };
export type CancelOutcome =
  "cancelled" | "already-cancelled" | "cancelling" | "running" | "finished" | "missing" | "version-differs";

export function cancelTasks(store: Store, shard: Shard, requests: CancelRequest[]): Promise<Answer<CancelOutcome>[]> {
  return serve(store, script, shard, withNewVersions(requests));
}

/** A final cancel that also closes an id which has no task. */
export function closeIds(store: Store, shard: Shard, requests: CancelRequest[]): Promise<Answer<CancelOutcome>[]> {
  const standIn = (): string => encodeContent(randomText(NONCE_LENGTH + DIGEST_LENGTH), [], "", "");
  return serve(
    store,
    unlessFull,
    shard,
    withNewVersions(requests.map((request) => ({ ...request, final: true, standIn: standIn() }))),
  );
}
