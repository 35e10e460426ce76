import type { Ref } from "@belfry/shared/model";
import type { Reading } from "../lib/clock.ts";
import type { Store } from "../store.ts";
import { readRefs } from "./refs.ts";

/** What a worker learns from any script that may begin attempts. */
export interface Moment {
  nowMs: number;
  /** On the monotonic clock. The leases count from no earlier. */
  sentAtMs: number;
  /** Send no request until this proves it due. */
  reading: Reading;
  /** Deliver with settings at least this new. */
  queueVersion: number;
  /** Tasks that their groups have let go, claimed for this worker. */
  nextRefs: Ref[];
}

export type MomentReply = [nowMs: number, micros: number, queueVersion: number, nextRefs: Buffer];

export function readMoment(store: Store, [nowMs, micros, queueVersion, refs]: MomentReply, sentAtMs: number): Moment {
  const reading = store.clock.noteReading(nowMs + micros / 1000, sentAtMs);
  return { nowMs, sentAtMs, reading, queueVersion, nextRefs: readRefs(refs) };
}
