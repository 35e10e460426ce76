import { hash } from "node:crypto";
import { occurrenceId, type Schedule, type Shard, type Spec } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { DIGEST_LENGTH, NONCE_LENGTH, VERSION_LENGTH } from "../lib/layout.ts";
import { encodeContent, encodeSpec } from "../lib/record.ts";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { encodeHead } from "./record.ts";

const file = new URL("./save-schedules.lua", import.meta.url);
const script = loadScript(file, { acknowledges: true });
/** A full Redis takes no new schedules or occurrences. The schedules that it has can be paused and deleted. */
const evenIfFull = loadScript(file, { acknowledges: true, flags: "allow-oom" });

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
}

export type ScheduleOutcome =
  "created" | "saved" | "unchanged" | "changed" | "missing" | "stale-queue" | "unknown-queue" | "queue-full";

/** Whether it adds something to the store. */
export const adds = ({ content, runAtMs }: ScheduleChange): boolean => Boolean(content ?? runAtMs?.length);

export function encodeOccurrence(queue: string, scheduleId: string, atMs: number, isTriggered?: boolean): object {
  const id = occurrenceId(scheduleId, atMs, isTriggered);
  const identity = hash("sha256", `${queue}/${id}`, "base64url").slice(0, NONCE_LENGTH + DIGEST_LENGTH);
  return { id, atMs, identity, isTriggered, version: randomText(VERSION_LENGTH) };
}

export async function saveSchedules(store: Store, shard: Shard, changes: ScheduleChange[]): Promise<ScheduleOutcome[]> {
  const extra: string[] = [];
  const requests = changes.map(
    ({ id, ifStamp, ifTag, schedule, removes, content, runAtMs, lookAtMs, isTriggered, queueVersion, queueIsFull }) => {
      const hasLargePayload = schedule?.largePayloadBytes === undefined ? undefined : true;
      return {
        id,
        ifStamp,
        ifTag,
        removes,
        queueVersion,
        queueIsFull,
        hasLargePayload,
        head: schedule && encodeHead(schedule),
        lookAtMs: lookAtMs ?? schedule?.nextRunAtMs,
        expiresAfterMs: schedule?.expiresAfterMs,
        contentAt:
          content &&
          extra.push(encodeContent("", content.tags, encodeSpec(content.spec), hasLargePayload ? "" : content.payload)),
        payloadAt: content && hasLargePayload && extra.push(content.payload),
        occurrences: runAtMs?.map((atMs) => encodeOccurrence(shard.queue, id, atMs, isTriggered)),
      };
    },
  );
  const replies = await runOnShard<Buffer[]>(
    store,
    changes.some(adds) ? script : evenIfFull,
    shard,
    { requests, needsCopy: true },
    extra,
  );
  return replies.map((reply) => reply.toString() as ScheduleOutcome);
}
