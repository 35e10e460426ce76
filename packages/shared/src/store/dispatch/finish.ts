import type { Attempt, Shard, Verdict } from "@belfry/shared/model";
import { encodeAttempt } from "../lib/record.ts";
import { SCRIPT_BYTES } from "../lib/script.ts";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";
import type { Lease } from "./heartbeat.ts";

const file = new URL("./finish.lua", import.meta.url);
const run = loadSharedScript(file, { acknowledges: true });
const runUnconfirmed = loadSharedScript(file, { acknowledges: false });

export interface Result extends Lease {
  /** Absent when the worker gives the attempt back with no result. It then runs again under the same number. */
  ended?: { verdict: Verdict; attempt: Attempt };
}

const RELEASED = { kind: "released" };

function encodeResult({ id, token, ended }: Result): object {
  const { kind, waitMs, reason }: { kind: string; waitMs?: number; reason?: string } = ended?.verdict ?? RELEASED;
  return { id, token, kind, waitMs, reason, attempt: ended && encodeAttempt(ended.attempt) };
}

export async function finish(
  store: Store,
  shard: Shard,
  results: Result[],
  deadLetterTopic: boolean,
): Promise<("recorded" | "stale")[]> {
  const input = { deadLetterTopic, maxBytes: SCRIPT_BYTES, results: results.map(encodeResult) };
  const replies = await run<Buffer[]>(store, shard, input, results.length);
  return replies.map((reply) => reply.toString() as "recorded" | "stale");
}

/** Undoes starts that may have happened. It does not wait for replicas: if it is lost, a lease lapses instead. */
export async function takeBackStarts(store: Store, shard: Shard, leases: Lease[]): Promise<void> {
  await runUnconfirmed(store, shard, { maxBytes: SCRIPT_BYTES, results: leases.map(encodeResult) }, leases.length);
}
