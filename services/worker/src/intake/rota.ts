import { sleep } from "@belfry/shared/platform";
import { listMembers, paceOf, type Store } from "@belfry/shared/store";

const LIST_EVERY_TURNS = 10;

/**
 * Yields several times a second whether it is this worker's turn to look for stalls. Workers take turns by the store's
 * clock, so looking costs the same however many there are, and one that has died leaves out only its own turn.
 */
export async function* turnsOf(store: Store, worker: string, signal: AbortSignal): AsyncGenerator<boolean> {
  let workers = [worker];
  for (let count = 0; !signal.aborted; count++) {
    if (count % LIST_EVERY_TURNS === 0) {
      listMembers(store).then(
        (members) => {
          workers = [...new Set([worker, ...members.flatMap(({ id, rescues }) => (rescues ? id : []))])].sort();
        },
        // The connection reports an outage.
        () => undefined,
      );
    }
    const turnMs = paceOf(store).lookEveryMs;
    await sleep(turnMs - (store.clock.nowMs() % turnMs) + 1, signal);
    yield workers[Math.floor(store.clock.nowMs() / turnMs) % workers.length] === worker && !signal.aborted;
  }
}
