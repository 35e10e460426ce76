import type { Ref, Shard } from "@belfry/shared/model";
import { VERSION_LENGTH } from "../lib/layout.ts";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./claim.lua", import.meta.url), { acknowledges: false });

export interface ClaimOptions {
  /** Publish the standing claims again now: whoever made them may have died before publishing. */
  lapse?: boolean;
  /** Leases that lapse before this time are left until then. */
  requeueFromMs?: number;
}

export interface Claim {
  refs: Ref[];
  /** They join a backlog that workers already hold. */
  isRefill: boolean;
  needsRequeue: boolean;
  needsTrim: boolean;
}

export async function claim(store: Store, shard: Shard, options: ClaimOptions = {}): Promise<Claim> {
  type Flag = Buffer | null;
  const [lines, requeue, trim, refill] = await runOnShard<[Buffer, Flag, Flag, Flag]>(store, script, shard, options);
  const refs = lines.length === 0 ? [] : lines.toString().split("\n").map(toRef);
  return { refs, isRefill: refill !== null, needsRequeue: requeue !== null, needsTrim: trim !== null };
}

function toRef(line: string): Ref {
  const idAt = line.indexOf(" ", VERSION_LENGTH + 1) + 1;
  return {
    id: line.slice(idAt),
    version: line.slice(0, VERSION_LENGTH),
    dueAtMs: Number(line.slice(VERSION_LENGTH, idAt)),
  };
}
