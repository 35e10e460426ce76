import type { ShardRefs } from "@belfry/shared/model";
import { type Log, messageOf, StoreFull, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { park, type Store } from "@belfry/shared/store";
import type { Lanes } from "./lanes.ts";

const LOOK_EVERY_MS = 100;
const REST_AFTER_FAILURE_MS = 2000;
/** Enough to keep up with the pollers, and few enough that starts do not wait long behind them in Redis. */
const PARKS_AT_ONCE = 64;

interface Context {
  store: Store;
  log: Log;
}

/** Refs that wait for a slow host would fill their shard's window, and keep other hosts' tasks from being claimed. */
export async function parkHeldUp(context: Context, lanes: Lanes, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) await sleep((await parkOnce(context, lanes)) ? LOOK_EVERY_MS : REST_AFTER_FAILURE_MS, signal);
}

/** Answers whether the store took them. What it did not take is back in its lane. */
export async function parkOnce(context: Context, lanes: Lanes): Promise<boolean> {
  let isParking = true;
  const heldUp = lanes.takeHeldUp();
  async function parkInTurn(): Promise<void> {
    for (const refs of heldUp) {
      if (isParking && (await tryToPark(context, lanes, refs))) continue;
      isParking = false;
      lanes.offer(refs);
    }
  }
  await Promise.all(Array.from({ length: PARKS_AT_ONCE }, parkInTurn));
  lanes.isParking = isParking;
  return isParking;
}

async function tryToPark({ store, log }: Context, lanes: Lanes, { shard, refs }: ShardRefs): Promise<boolean> {
  try {
    const stale = new Set(await park(store, shard, refs));
    for (const ref of refs) if (!stale.has(ref)) lanes.noteLine(shard, ref);
    return true;
  } catch (error) {
    const isExpected = error instanceof StoreUnavailable || error instanceof StoreFull;
    if (!isExpected) log.error(shard, `parking failed: ${messageOf(error)}`);
    return false;
  }
}
