import { hash } from "node:crypto";
import { occurrenceId, type Schedule, type Shard, type Spec } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import {
  DIGEST_LENGTH,
  encodeContent,
  encodeSpec,
  NONCE_LENGTH,
  type Store,
  shardScript,
  VERSION_LENGTH,
} from "../../runtime/index.ts";
import { encodeHead } from "./record.ts";

const save = shardScript<object[], ScheduleOutcome[]>("save-schedules", { acknowledges: true });
/** A full Redis takes no new schedules or occurrences. The schedules that it has can be paused and deleted. */
const saveEvenIfFull = shardScript<object[], ScheduleOutcome[]>("save-schedules", {
  acknowledges: true,
  flags: "allow-oom",
});

export interface ScheduleChange {
  id: string;
  /** Empty for a schedule that must not exist yet. Absent for any. */
  ifStamp?: string;
  ifTag?: string;
  /** With neither of these two, it only confirms the stamp. */
  schedule?: Schedule;
  removes?: boolean;
  /** In place of the stored ones. */
  content?: { tags: string[]; spec: Spec; payload: string };
  runAtMs?: number[];
  /** When the poller is to look again, if not at the schedule's next time. */
  lookAtMs?: number;
  isTriggered?: boolean;
  /** As for a new task. */
  queueVersion?: number;
  queueIsFull?: boolean;
  needsEndpoint?: boolean;
}

export type ScheduleOutcome =
  | "created"
  | "saved"
  | "unchanged"
  | "changed"
  | "missing"
  | "stale-queue"
  | "unknown-queue"
  | "queue-full"
  | "no-target";

/** Whether it adds something to the store. */
export const adds = ({ content, runAtMs }: ScheduleChange): boolean => Boolean(content ?? runAtMs?.length);

function encodeOccurrence(queue: string, scheduleId: string, atMs: number, isTriggered?: boolean): object {
  const id = occurrenceId(scheduleId, atMs, isTriggered);
  const identity = hash("sha256", `${queue}/${id}`, "base64url").slice(0, NONCE_LENGTH + DIGEST_LENGTH);
  return { id, atMs, identity, isTriggered, version: randomText(VERSION_LENGTH) };
}

export function saveSchedules(store: Store, shard: Shard, changes: ScheduleChange[]): Promise<ScheduleOutcome[]> {
  const attached: string[] = [];
  const requests = changes.map(({ schedule, content, runAtMs, lookAtMs, isTriggered, ...conditions }) => {
    const hasLargePayload = schedule?.largePayloadBytes !== undefined;
    const text =
      content && encodeContent("", content.tags, encodeSpec(content.spec), hasLargePayload ? "" : content.payload);
    return {
      ...conditions,
      hasLargePayload,
      head: schedule && encodeHead(schedule),
      lookAtMs: lookAtMs ?? schedule?.nextRunAtMs,
      expiresAfterMs: schedule?.expiresAfterMs,
      forRules: schedule?.forRules,
      contentAt: text && attached.push(text),
      payloadAt: content && hasLargePayload && attached.push(content.payload),
      occurrences: runAtMs?.map((atMs) => encodeOccurrence(shard.queue, conditions.id, atMs, isTriggered)),
    };
  });
  return (changes.some(adds) ? save : saveEvenIfFull)(store, shard, requests, attached);
}

/** Creates the schedule's tasks for these times, unless they are stored. Answers how many it created. */
export async function createOccurrences(
  store: Store,
  queue: string,
  { id, expiresAfterMs, forRules }: Schedule,
  runAtMs: number[],
) {
  const occurrences = runAtMs.map((atMs) => encodeOccurrence(queue, id, atMs));
  // Its payload may have been replaced by a large one since the caller read it.
  const request = { id, expiresAfterMs, forRules, occurrences, hasLargePayload: true, isBackfill: true };
  return Number(await save(store, store.keys.shardOf(queue, id), [request])) || 0;
}
