// The pause of everything is decided under {meta}, and each partition has a copy for its scripts.

import { chunks, type Log } from "@belfry/shared/platform";
import { command, metaScript, readList, type Store, sharedScript } from "../../runtime/index.ts";
import { outlastHeldRequests } from "../dispatch/pace.ts";
import { changeQueue } from "../queues/change.ts";
import { copyAllAgain } from "../queues/copy.ts";

type Copy = { version: number; isPaused: boolean; isConfirmed?: boolean; restores?: boolean };

const decide = metaScript<{ kind?: string; startValue?: string; above?: number }, boolean>("set-pause", {
  acknowledges: true,
});
const copy = sharedScript<Copy, number | false>("put-right");
const copyConfirmed = sharedScript<Copy, number | false>("put-right", { acknowledges: true });

const QUEUES_AT_ONCE = 16;

/** Holds every queue, or lets them go. After a pause has answered, no attempt starts. */
export async function setPause(store: Store, isPaused: boolean): Promise<void> {
  await decide(store, { kind: isPaused ? "all" : "" });
  await copyPause(store, store.keys.partitions, { isConfirmed: true });
  await (isPaused ? outlastHeldRequests(store) : resumeEachQueue(store));
}

/** Decides on a pause, unless this value of BELFRY_START_PAUSED was the last to do so. `putRight` carries it out. */
export const pauseOnce = (store: Store, startValue: string) => decide(store, { kind: "all", startValue });

/** Brings partitions up to the pause of everything, and to their clocks. Safe to repeat, from any process. */
export async function putRight(store: Store, log: Log, partitions = store.keys.partitions): Promise<void> {
  const lost = await copyPause(store, partitions);
  if (lost.length === 0) return;
  log.warn({ partitions: lost }, "Redis has lost all data of some partitions, tasks included. Belfry goes on without.");
  await copyAllAgain(store);
  await copyPause(store, lost, { restores: true });
}

/** Answers the partitions that had no copy. */
async function copyPause(store: Store, partitions: number[], how: Partial<Copy> = {}): Promise<number[]> {
  const run = how.isConfirmed ? copyConfirmed : copy;
  async function copyOnce(): Promise<{ version: number; found: (number | false)[] }> {
    const [stored, kind] = await readList(store, "hmget", store.keys.meta("pause_of_all"), "version", "kind");
    const pause = { version: Number(stored) || 0, isPaused: kind === "all", ...how };
    store.isPaused = pause.isPaused;
    const found = await Promise.all(partitions.map((partition) => run(store, { queue: "", partition }, pause)));
    return { ...pause, found };
  }
  const { version, found } = await copyOnce();
  const above = Math.max(0, ...found.map(Number));
  // Unless a newer decision has overtaken this copy, {meta} has lost one. What it has now is the truth all the same.
  if (above > version) await decide(store, { above }).then(copyOnce);
  return partitions.filter((_, index) => found[index] === false);
}

/** A store may list queues that an earlier release paused one by one, in place of everything. */
async function resumeEachQueue(store: Store): Promise<void> {
  const key = store.keys.meta("paused_queues");
  for (const names of chunks(await readList(store, "smembers", key), QUEUES_AT_ONCE)) {
    await Promise.all(names.map((name) => changeQueue(store, name, (queue) => ({ ...queue, paused: undefined }))));
    await command(store, "srem", key, ...names);
  }
}
