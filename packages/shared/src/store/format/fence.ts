import { StoreUnavailable } from "@belfry/shared/platform";
import type { Store } from "../store.ts";
import { FORMAT, wrongFormat } from "./version.ts";

/*
 * Each hash slot of the store has a key, its fence, with the newest format that a migration has begun to bring. A
 * migration raises every fence before it changes anything else, so a script that finds one of them low is safe.
 */

/** The fence that shares a slot with this key. */
export const fenceBeside = (key: string): string => `${key.slice(0, key.indexOf("}"))}}:fence`;

/** Begins every script, whose last key is the fence. Only Kvrocks's script for single commands has no keys. */
export const FENCE_LUA = `local fence = tonumber(KEYS[1] and redis.call("GET", table.remove(KEYS)) or 0)
if fence > ${FORMAT} then return { err = "FENCED " .. fence .. " is a later format than this script's" } end`;

/** The format that a script's error names, if the fence refused it. */
export const fencedBy = (message: string): number | undefined =>
  Number(/^(?:ERR )?FENCED (\d+)/.exec(message)?.[1]) || undefined;

/** Ends this process's use of a store that has changed its format. Every call from now on fails, as this one does. */
export function leaveStore({ redis, leftBehind }: Store, version: number): never {
  const reason = wrongFormat(version);
  leftBehind.abort(reason);
  redis.close();
  throw new StoreUnavailable(reason.message);
}
