import type { Ref, Shard, Task } from "@belfry/shared/model";
import { decodeRecord, type Reading, type Store, sharedScript } from "../../runtime/index.ts";
import { LEASE_MS } from "./pace.ts";
import { type HostLine, hostLine, readRefs } from "./refs.ts";

/** Why a whole queue waits, as its rules say. */
export type QueueHold = "paused" | "all-paused" | "other-consumer" | "needs-permits";

/** What a limited queue's attempts need: the version of its settings that the limiter went by, and a deadline on the monotonic clock. */
export interface Permit {
  version: number;
  untilMs: number;
}

/** As limit.lua reads it. Its deadline is by the shard's own clock, whatever that of the limiter's node says. */
export const permitIn = ({ clock }: Store, { partition }: Shard, permit: Permit | undefined) =>
  permit && { version: permit.version, untilMs: clock.inPartition(partition, permit.untilMs) };

/** What a worker learns from any script that may begin attempts. */
export interface StartFacts {
  nowMs: number;
  /** On the monotonic clock. The leases count from no earlier. */
  sentAtMs: number;
  /** Send no request until this proves it due. */
  reading: Reading;
  /** Deliver with settings at least this new. */
  queueVersion: number;
  /** Tasks that their groups have let go, claimed for this worker. */
  nextRefs: Ref[];
  /** Those of the begun tasks' groups, by their names, and still sealed. */
  endpoints?: Map<string, string>;
}

export type FactsReply = Pick<StartFacts, "nowMs" | "queueVersion"> & {
  micros: number;
  nextRefs?: string;
  endpoints?: object;
};

export function readFacts(store: Store, reply: FactsReply, sentAtMs: number): StartFacts {
  const { nowMs, micros, queueVersion } = reply;
  const reading = store.clock.noteReading(nowMs + micros / 1000, sentAtMs);
  const endpoints = reply.endpoints && new Map(Object.entries(reply.endpoints));
  return { nowMs, sentAtMs, reading, queueVersion, nextRefs: readRefs(reply.nextRefs), endpoints };
}

/** `riders` go in the same request as `task`, behind it. */
export type Start =
  { kind: "started"; task: Task; riders?: Task[] } | { kind: "early"; waitMs: number } | { kind: "dropped" };

type Bundled = [record: Buffer, riders: [id: Buffer, record: Buffer][]];
type Reply = FactsReply & { hold?: QueueHold; raw: (Buffer | Bundled | number | null)[]; hasLine?: boolean[] };

const run = sharedScript<object, Reply>("start", { acknowledges: true });

/** Answers a start for each ref, and for each of `lines` whether it has parked tasks left in this shard. */
export async function start(
  store: Store,
  shard: Shard,
  refs: Ref[],
  token: string,
  options: { permit?: Permit; leaseMs?: number; aheadMs?: number; lines?: HostLine[] } = {},
): Promise<{ facts: StartFacts; starts: Start[]; hasLine: boolean[] } | QueueHold> {
  const [ids, versions] = [refs.map(({ id }) => id), refs.map(({ version }) => version)];
  const oldestMs = Math.min(Number.MAX_SAFE_INTEGER, ...refs.map(({ dueAtMs }) => dueAtMs));
  const sentAtMs = performance.now();
  const permit = permitIn(store, shard, options.permit);
  const lines = options.lines?.map(hostLine);
  const input = { leaseMs: LEASE_MS, ...options, lines, permit, token, ids, versions, oldestMs };
  const reply = await run(store, shard, input, refs.length);
  store.clock.notePartition(shard.partition, reply.nowMs);
  if (reply.hold) return reply.hold;
  const starts = ids.map((id, index): Start => {
    const answer = reply.raw[index];
    if (typeof answer === "number") return { kind: "early", waitMs: answer };
    if (Array.isArray(answer)) {
      const riders = answer[1].map(([riderId, record]) => decodeRecord(String(riderId), record));
      return { kind: "started", task: decodeRecord(id, answer[0]), riders };
    }
    return answer ? { kind: "started", task: decodeRecord(id, answer) } : { kind: "dropped" };
  });
  return { facts: readFacts(store, reply, sentAtMs), starts, hasLine: reply.hasLine ?? [] };
}
