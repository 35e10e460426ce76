import type { Attempt, Shard, Verdict } from "@belfry/shared/model";
import { encodeAttempt } from "../lib/record.ts";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";
import type { Lease } from "./heartbeat.ts";

const script = loadScript(new URL("./finish.lua", import.meta.url), { acknowledges: true });

export interface Result extends Lease {
  /** Absent when the worker gives the attempt back with no result. It then runs again under the same number. */
  ended?: { verdict: Verdict; attempt: Attempt };
}

const RELEASED = { kind: "released" };

export async function finish(
  store: Store,
  shard: Shard,
  results: Result[],
  deadLetterTopic: boolean,
): Promise<("recorded" | "stale")[]> {
  const replies = await runOnShard<Buffer[]>(store, script, shard, {
    deadLetterTopic,
    results: results.map(({ id, token, ended }) => {
      const { kind, waitMs, reason }: { kind: string; waitMs?: number; reason?: string } = ended?.verdict ?? RELEASED;
      return { id, token, kind, waitMs, reason, attempt: ended && encodeAttempt(ended.attempt) };
    }),
  });
  return replies.map((reply) => reply.toString() as "recorded" | "stale");
}
