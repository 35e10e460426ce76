import { isoTime } from "@belfry/shared/model";
import { type Log, messageOf, randomText, StoreFull, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { loadScript, runOnMeta } from "../lib/script.ts";
import { shareTokenKey } from "../open/token.ts";
import type { Store } from "../store.ts";
import { createFormat, LATEST_FORMAT, raiseFormat } from "./format.ts";

const script = loadScript(new URL("./pulse.lua", import.meta.url), { acknowledges: false });

type Pulse = [isWhole: 1 | null, noteMs: number, format: Buffer | null, isFenced: 1 | null, pause: Buffer | null];

/** Keeps the store's clock, format, pause and token key up to date, and notices when it has lost writes, until `signal` aborts. */
export async function followStore(store: Store, log: Log, signal: AbortSignal): Promise<void> {
  const name = randomText(8);
  let lastNoteMs = 0;

  async function takePulse(): Promise<void> {
    const [isWhole, noteMs, format, isFenced, pause] = await runOnMeta<Pulse>(store, script, [name, lastNoteMs]);
    if (!isWhole) {
      store.losses++;
      log.warn(
        `Redis has lost writes that it had at ${isoTime(lastNoteMs)}: it was emptied, restored from a backup, or failed over to a replica that lagged. Belfry goes on with what it has now.`,
      );
    }
    lastNoteMs = noteMs;
    store.isPaused = String(pause) === "all";
    // An emptied store gets the format that it had, since 0.1.0 may be running too.
    if (!format) return void (await createFormat(store, store.format));
    store.format = JSON.parse(String(format)).version;
    // The process that made the store may have died half-way.
    if (store.format === LATEST_FORMAT && !isFenced) await raiseFormat(store);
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
