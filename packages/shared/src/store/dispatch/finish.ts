import type { Attempt, ErrorClass, Shard, Task, Verdict } from "@belfry/shared/model";
import { decodeRecord, encodeAttempt } from "../lib/record.ts";
import { SCRIPT_BYTES } from "../lib/script.ts";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";
import type { Lease } from "./heartbeat.ts";
import { type Moment, type MomentReply, readMoment } from "./moment.ts";

const file = new URL("./finish.lua", import.meta.url);
const run = loadSharedScript(file, { acknowledges: true });
const runUnconfirmed = loadSharedScript(file, { acknowledges: false });

/** What the result of a grouped task adds. */
export interface ForGroup {
  /** When its request left. One that left late puts off the next, where the group has a rate. */
  sentAtMs?: number;
  /** The worker would take refs to what this lets go. */
  takesNext?: boolean;
  /** It would also start the group's next task at once, if that is for this host. */
  slotFor?: string;
}

export interface Result extends Lease, ForGroup {
  /** Absent when the worker gives the attempt back with no result. It then runs again under the same number. */
  ended?: { verdict: Verdict; attempt: Attempt; errorClass?: ErrorClass };
  /** What a succeeded task is to show as its `result`. */
  json?: string;
}

export interface Finished {
  /** Only a report is told that it was `repeated`, or that the script had `no-room` for its notices. */
  outcome: "recorded" | "stale" | "repeated" | "no-room";
  /** The next task of its group, started under `nextToken`. */
  successor?: Task;
}

export interface FinishOptions {
  deadLetterTopic?: boolean;
  areReports?: boolean;
  /** For successors. */
  nextToken?: string;
  leaseMs?: number;
}

type Reply = [MomentReply, outcomes: Buffer[], successors: ([id: Buffer, record: Buffer] | null)[]];

const RELEASED = { kind: "released" };

type AnyVerdict = { kind: string; waitMs?: number; atMs?: number; leaseMs?: number; reason?: string };

function encodeResult({ id, token, ended, json, sentAtMs, slotFor }: Result): object {
  const { kind, waitMs, atMs, leaseMs, reason }: AnyVerdict = ended?.verdict ?? RELEASED;
  const attempt = ended && encodeAttempt(ended.attempt);
  return { id, token, kind, waitMs, atMs, leaseMs, reason, json, sentAtMs, slotFor, attempt };
}

export async function finish(
  store: Store,
  shard: Shard,
  results: Result[],
  options: FinishOptions = {},
): Promise<{ moment: Moment; finished: Finished[] }> {
  const takesNext = results.some((result) => result.takesNext) || undefined;
  const input = { ...options, takesNext, maxBytes: SCRIPT_BYTES, results: results.map(encodeResult) };
  const sentAtMs = performance.now();
  const [moment, outcomes, successors] = await run<Reply>(store, shard, input, results.length);
  const finished = outcomes.map((outcome, index): Finished => {
    const next = successors[index];
    return {
      outcome: String(outcome) as Finished["outcome"],
      successor: next ? decodeRecord(String(next[0]), next[1]) : undefined,
    };
  });
  return { moment: readMoment(store, moment, sentAtMs), finished };
}

/** Undoes starts that may have happened. It does not wait for replicas: if it is lost, a lease lapses instead. */
export async function takeBackStarts(store: Store, shard: Shard, leases: Lease[]): Promise<void> {
  await runUnconfirmed(store, shard, { maxBytes: SCRIPT_BYTES, results: leases.map(encodeResult) }, leases.length);
}
