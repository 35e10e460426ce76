import type { Shard } from "@belfry/shared/model";
import { sleep } from "@belfry/shared/platform";
import { metaScript, type Store } from "../../runtime/index.ts";
import { releaseClaims } from "../dispatch/claim.ts";
import { wakeHolders } from "../limits/permits.ts";

/** Between a permit and its start, the store shows no work. That takes a few turns of this process's event loop. */
const QUIET_LOOKS = 3;

type Reply = { step: "busy" | "quiet" | "arrived" | "moved"; claiming: Shard[]; advancedMs: number };

const run = metaScript<object, Reply>("advance");

function look(store: Store, toMs: number, options: { mayMove?: boolean; wakes?: boolean }): Promise<Reply> {
  const prefixes = store.keys.partitions.map((partition) => store.keys.prefixOf(partition));
  return run(store, { toMs, prefixes, isAllPaused: store.isPaused, ...options });
}

/** The poller and the worker sleep on the real clock, so they are told to look again. */
async function wake(store: Store): Promise<void> {
  const { claiming } = await look(store, 0, { wakes: true });
  await Promise.all(claiming.flatMap((shard) => [releaseClaims(store, shard), wakeHolders(store, shard.queue)]));
}

/** Waits until no pushed work is due, and then moves a test clock to whatever comes next on the way to `toMs`. */
export async function advanceOneStep(
  store: Store,
  toMs: number,
  signal: AbortSignal,
): Promise<"moved" | "arrived" | "stopped"> {
  for (let quietLooks = 0; !signal.aborted; await sleep(quietLooks > 0 ? 1 : 4)) {
    const { step, advancedMs } = await look(store, toMs, { mayMove: quietLooks === QUIET_LOOKS - 1 });
    if (step === "arrived") return step;
    if (step === "moved") {
      store.clock.advancedMs = advancedMs;
      await wake(store);
      return step;
    }
    quietLooks = step === "quiet" ? quietLooks + 1 : 0;
  }
  return "stopped";
}
