import type { Attempt, Shard, Task, Verdict } from "@belfry/shared/model";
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
  ended?: { verdict: Verdict; attempt: Attempt };
}

export interface Finished {
  outcome: "recorded" | "stale";
  /** The next task of its group, started under `nextToken`. */
  successor?: Task;
}

export interface FinishOptions {
  deadLetterTopic?: boolean;
  /** For successors. */
  nextToken?: string;
  leaseMs?: number;
}

type Reply = [MomentReply, outcomes: Buffer[], successors: ([id: Buffer, record: Buffer] | null)[]];

const RELEASED = { kind: "released" };

function encodeResult({ id, token, ended, sentAtMs, slotFor }: Result): object {
  const { kind, waitMs, reason }: { kind: string; waitMs?: number; reason?: string } = ended?.verdict ?? RELEASED;
  return { id, token, kind, waitMs, reason, sentAtMs, slotFor, attempt: ended && encodeAttempt(ended.attempt) };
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
