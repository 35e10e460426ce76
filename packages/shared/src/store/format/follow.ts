import { isoTime } from "@belfry/shared/model";
import { type Log, messageOf, randomText, StoreFull, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { FORMAT, leaveStore, metaScript, type Store } from "../runtime/index.ts";
import { shareTokenKey } from "../secrets/token.ts";
import { createStore } from "./migrate.ts";

type Pulse = { format: number | false; isWhole: boolean; noteMs: number; isPaused: boolean };

const pulse = metaScript<{ name: string; lastNoteMs: number }, Pulse>("pulse");

/**
 * Keeps the store's clock, pause and token key up to date, and notices when it has lost writes or changed its format,
 * until `signal` aborts.
 */
export async function followStore(store: Store, log: Log, signal: AbortSignal): Promise<void> {
  const name = randomText(8);
  let lastNoteMs = 0;

  async function takePulse(): Promise<void> {
    const { format, isWhole, noteMs, isPaused } = await pulse(store, { name, lastNoteMs });
    if (format && format !== FORMAT) leaveStore(store, format);
    if (!isWhole) {
      store.losses++;
      log.warn(
        `Redis has lost writes that it had at ${isoTime(lastNoteMs)}: it was emptied, restored from a backup, or failed over to a replica that lagged. Belfry goes on with what it has now.`,
      );
    }
    lastNoteMs = noteMs;
    store.isPaused = isPaused;
    if (!format) await createStore(store);
  }

  while (!signal.aborted) {
    // The connection reports outages, and the last readings stay good through one.
    await Promise.all([store.clock.measure(), takePulse(), shareTokenKey(store)]).catch((error) => {
      if (!(error instanceof StoreUnavailable || error instanceof StoreFull))
        log.error(`reading the store failed: ${messageOf(error)}`);
    });
    await sleep(1000, signal);
  }
}
