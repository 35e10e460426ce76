import { sleep } from "@belfry/shared/platform";
import { releaseClaims } from "../dispatch/release.ts";
import { wakeWorkers } from "../flow/permits.ts";
import { loadScript, runOnMeta } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./advance.lua", import.meta.url), { acknowledges: false });

/** Between a permit and its start, the store shows no work. That takes a few turns of this process's event loop. */
const QUIET_LOOKS = 3;

type Reply = [step: Buffer, claiming: [queue: Buffer, partition: number][], advancedMs?: number];

function look(store: Store, toMs: number, options: { mayMove?: boolean; wakes?: boolean }): Promise<Reply> {
  const prefixes = store.keys.partitions.map((partition) => store.keys.ofPartition(partition, ""));
  return runOnMeta(store, script, [JSON.stringify({ toMs, prefixes, isAllPaused: store.isPaused, ...options })]);
}

/** The poller and the worker sleep on the real clock, so they are told to look again. */
async function wake(store: Store): Promise<void> {
  const [, claiming] = await look(store, 0, { wakes: true });
  await Promise.all(
    claiming.flatMap(([name, partition]) => {
      const queue = String(name);
      return [releaseClaims(store, { queue, partition }), wakeWorkers(store, queue)];
    }),
  );
}

/** Waits until no pushed work is due, and then moves a test clock to whatever comes next on the way to `toMs`. */
export async function advanceOneStep(
  store: Store,
  toMs: number,
  signal: AbortSignal,
): Promise<"moved" | "arrived" | "stopped"> {
  for (let quietLooks = 0; !signal.aborted; await sleep(quietLooks > 0 ? 1 : 4)) {
    const [reply, , advancedMs] = await look(store, toMs, { mayMove: quietLooks === QUIET_LOOKS - 1 });
    const step = String(reply);
    if (step === "arrived") return step;
    if (step === "moved") {
      store.clock.advancedMs = advancedMs as number;
      await wake(store);
      return step;
    }
    quietLooks = step === "quiet" ? quietLooks + 1 : 0;
  }
  return "stopped";
}
