// Users' changes to stored tasks.

import type { Shard, When } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { DIGEST_LENGTH, encodeContent, NONCE_LENGTH, type Store, VERSION_LENGTH } from "../../runtime/index.ts";
import type { NewWaiting } from "../after/watch.ts";
import { requestScript, type TaskRequest } from "./request.ts";

type Refusal = "running" | "finished" | "missing" | "version-differs";

/** Each request gives its task a new version, and has what `more` adds. */
function change<More, Outcome extends string>(name: string, flags?: string, more = (): object => ({})) {
  const run = requestScript<TaskRequest, Outcome | Refusal>(name, flags);
  const whole = (request: TaskRequest) => ({ ...request, ...more(), version: randomText(VERSION_LENGTH) });
  return (store: Store, shard: Shard, requests: (TaskRequest & More)[]) => run(store, shard, requests.map(whole));
}

export type CancelRequest = TaskRequest & { force?: boolean; final?: boolean };
export type CancelOutcome = "cancelled" | "already-cancelled" | "cancelling" | Refusal;

export const cancelTasks = change<CancelRequest, CancelOutcome>("cancel");

/** A final cancel that also closes an id which has no task. Its stand-in takes memory, so a full Redis refuses it. */
export const closeIds = change<CancelRequest, CancelOutcome>("cancel", "", () => ({
  final: true,
  standIn: encodeContent(randomText(NONCE_LENGTH + DIGEST_LENGTH), [], "", ""),
}));

export type Move = Partial<When> & { isExact?: boolean; priority?: number };

export const moveTasks = change<Move, "moved">("move");

export const redriveTasks = change<
  { delayMs: number; waiting?: NewWaiting; isReplay?: boolean },
  "redriven" | "replayed" | "gone" | "scheduled" | "needs-watches" | "too-late"
>("redrive");

export const purgeTasks = requestScript<TaskRequest, "purged" | Refusal>("purge");
