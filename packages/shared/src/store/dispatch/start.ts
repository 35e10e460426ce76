import type { Ref, Shard, Task } from "@belfry/shared/model";
import { decodeRecord } from "../lib/record.ts";
import { SCRIPT_BYTES } from "../lib/script.ts";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";
import { type Moment, type MomentReply, readMoment } from "./moment.ts";

const run = loadSharedScript(new URL("./start.lua", import.meta.url), { acknowledges: true });

/** How long an attempt is its worker's without a heartbeat, by default. */
export const LEASE_MS = 2000;
/** Of a lease's length. */
export const RENEW_AFTER = 1 / 4;

export type Start = { kind: "started"; task: Task } | { kind: "early"; waitMs: number } | { kind: "dropped" };

/** Why none of the refs was looked at. */
export type Refused = "paused" | "needs-permits";

export interface Started {
  moment: Moment;
  /** One for each ref. */
  starts: Start[];
  /** Those of `hosts` that have parked tasks left in this shard. */
  hostsWithLines: string[];
}

export interface StartOptions {
  /** The version of the queue under which permits were granted for these refs. */
  permitVersion?: number;
  leaseMs?: number;
  aheadMs?: number;
  hosts?: string[];
}

type Reply = [MomentReply, (Buffer | number | null)[], hostsWithLines: Buffer[]];

export async function start(
  store: Store,
  shard: Shard,
  refs: Ref[],
  token: string,
  { permitVersion, leaseMs = LEASE_MS, aheadMs, hosts }: StartOptions = {},
): Promise<Started | Refused> {
  const ids = refs.map((ref) => ref.id);
  const input = {
    token,
    leaseMs,
    aheadMs,
    permitVersion,
    hosts,
    maxBytes: SCRIPT_BYTES,
    ids,
    oldestMs: Math.min(Number.MAX_SAFE_INTEGER, ...refs.map((ref) => ref.dueAtMs)),
    versions: refs.map((ref) => ref.version),
  };
  const sentAtMs = performance.now();
  const answer = await run<Buffer | Reply>(store, shard, input, refs.length);
  if (!Array.isArray(answer)) return answer.toString() as Refused;
  const [moment, replies, hostsWithLines] = answer;
  const starts = ids.map((id, index): Start => {
    const reply = replies[index];
    if (typeof reply === "number") return { kind: "early", waitMs: reply };
    return reply ? { kind: "started", task: decodeRecord(id, reply) } : { kind: "dropped" };
  });
  return { moment: readMoment(store, moment, sentAtMs), starts, hostsWithLines: hostsWithLines.map(String) };
}
