import { STALL_MS } from "@belfry/shared/model";
import { type Log, messageOf, StoreUnavailable } from "@belfry/shared/platform";
import { findStalls, isBehindItsLimit, rescue, type Stall, type Store } from "@belfry/shared/store";
import type { Flow } from "../flow/flow.ts";
import type { Intake } from "./intake.ts";
import { turnsOf } from "./rota.ts";

/** When one worker has caught up with a burst, the others are about to. Their share is left to them for this many turns. */
const QUIET_TURNS = 3;

export interface RescueContext {
  store: Store;
  worker: string;
  flow: Flow;
  intake: Intake;
  log: Log;
}

/** Takes the refs of stalled shards straight from the store, until `signal` aborts. From there on they are like any other. */
export async function rescueStalls(
  { store, worker, flow, intake, log }: RescueContext,
  signal: AbortSignal,
): Promise<void> {
  /** For each of the last turns, the queues that this worker was itself behind with. */
  let behind: Set<string>[] = [];
  const looking = new Set<number>();
  const limitChecks = new Map<string, Promise<boolean>>();

  /** Unpublished refs are in no worker. Others may well be in one that is as busy as this, or that waits for permits. */
  async function isWorthTaking({ shard: { queue }, reason }: Stall): Promise<boolean> {
    if (reason === "unpublished") return true;
    if (behind.some((queues) => queues.has(queue))) return false;
    if (!limitChecks.has(queue)) limitChecks.set(queue, isBehindItsLimit(store, queue));
    return !(await limitChecks.get(queue));
  }

  async function take(stall: Stall): Promise<void> {
    if (await isWorthTaking(stall)) intake.accept({ shard: stall.shard, refs: await rescue(store, stall) });
  }

  async function lookAt(partition: number): Promise<void> {
    looking.add(partition);
    try {
      await Promise.all((await findStalls(store, partition)).map(take));
    } catch (error) {
      if (!(error instanceof StoreUnavailable)) log.error({ partition }, `a rescue failed: ${messageOf(error)}`);
    }
    looking.delete(partition);
  }

  for await (const isMine of turnsOf(store, worker, signal)) {
    behind = [flow.queuesWaitingSince(store.clock.nowMs() - STALL_MS), ...behind].slice(0, QUIET_TURNS);
    limitChecks.clear();
    if (!isMine || flow.isFull) continue;
    // Not awaited, so that one silent node of a cluster delays no other's partitions.
    for (const partition of store.keys.partitions) if (!looking.has(partition)) void lookAt(partition);
  }
}
