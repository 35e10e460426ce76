import type { Attempt, ErrorClass, Shard, Task, Verdict } from "@belfry/shared/model";
import { decodeRecord, encodeAttempt, RESPONSE_MARK, type Store, sharedScript } from "../../runtime/index.ts";
import { LEASE_MS } from "./pace.ts";
import { type FactsReply, readFacts, type StartFacts } from "./start.ts";

export interface Lease {
  id: string;
  token: string;
}

/** What the result of a grouped task adds. */
export interface ForGroup {
  /** When its request left. One that left late puts off the next, where the group has a rate. */
  sentAtMs?: number;
  /** The worker would take refs to what this lets go. */
  takesNext?: boolean;
  /** It would also start the group's next task at once, if that is for this host. */
  slotFor?: string;
  /** But not past the tasks that it has waiting, if they are more urgent. */
  waitingPriority?: number;
}

export interface Result extends Lease, ForGroup {
  /** Absent when the worker gives the attempt back with no result. It then runs again under the same number. */
  ended?: { verdict: Verdict; attempt: Attempt; errorClass?: ErrorClass; response?: string };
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

type Reply = FactsReply & { outcomes: Finished["outcome"][]; raw: ([id: Buffer, record: Buffer] | null)[] };

const run = sharedScript<object, Reply>("finish", { acknowledges: true });
const runUnconfirmed = sharedScript<object, Reply>("finish");
const runHeartbeat = sharedScript<object, ("held" | "lost")[]>("heartbeat");

const RELEASED = { kind: "released" };

type AnyVerdict = { kind: string; waitMs?: number; atMs?: number; leaseMs?: number; reason?: string };

function encodeResult({ id, token, ended, json: result, sentAtMs, slotFor, waitingPriority }: Result): object {
  const json = ended?.response === undefined ? result : RESPONSE_MARK + ended.response;
  const { kind, waitMs, atMs, leaseMs, reason }: AnyVerdict = ended?.verdict ?? RELEASED;
  const attempt = ended && encodeAttempt(ended.attempt);
  return { id, token, kind, waitMs, atMs, leaseMs, reason, json, sentAtMs, slotFor, waitingPriority, attempt };
}

export async function finish(
  store: Store,
  shard: Shard,
  results: Result[],
  options: FinishOptions = {},
): Promise<{ facts: StartFacts; finished: Finished[] }> {
  const takesNext = results.some((result) => result.takesNext);
  const keepsSlots = results.some((result) => result.slotFor !== undefined);
  const input = { ...options, takesNext, keepsSlots, results: results.map(encodeResult) };
  const sentAtMs = performance.now();
  const reply = await run(store, shard, input, results.length);
  const finished = reply.outcomes.map((outcome, index): Finished => {
    const next = reply.raw[index];
    return { outcome, successor: next ? decodeRecord(String(next[0]), next[1]) : undefined };
  });
  return { facts: readFacts(store, reply, sentAtMs), finished };
}

/** Undoes starts that may have happened. It does not wait for replicas: if it is lost, a lease lapses instead. */
export async function takeBackStarts(store: Store, shard: Shard, leases: Lease[]): Promise<void> {
  await runUnconfirmed(store, shard, { results: leases.map(encodeResult) }, leases.length);
}

export const heartbeat = (store: Store, shard: Shard, leases: Lease[], leaseMs = LEASE_MS) =>
  runHeartbeat(store, shard, { leases, leaseMs }, leases.length);
