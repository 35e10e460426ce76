import { type Log, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { readReports } from "../ops/reports/members.ts";
import { FORMAT, type Store } from "../runtime/index.ts";
import { readFormat } from "./format.ts";
import { readFence } from "./migrate.ts";
import { GONE_AFTER_MS, LOOK_EVERY_MS, Silence } from "./silence.ts";

/**
 * Waits while pollers or workers use a store of an older format, or until another process migrates it. It only reads, so
 * that they can go on for good.
 */
export async function standBy(store: Store, log: Log, signal: AbortSignal): Promise<void> {
  const silence = new Silence();
  for (; !signal.aborted; await sleep(LOOK_EVERY_MS, signal)) {
    try {
      const [reports, format, fence] = await Promise.all([readReports(store), readFormat(store), readFence(store)]);
      if (Math.max(fence, format?.version ?? 0) >= FORMAT) return;
      if (reports.length > 0 && !silence.hasSeenAnybody)
        log.warn(
          `Standing by: the store has format ${store.format}, and lists pollers or workers of an older release. Run \`belfry upgrade\` to shut them out and migrate it to format ${FORMAT}. That also happens by itself once they have been silent for ${GONE_AFTER_MS / 1000} s.`,
        );
      silence.noteLook(reports);
      if (silence.isLongEnough) return;
    } catch (error) {
      if (!(error instanceof StoreUnavailable)) throw error;
      silence.noteOutage();
    }
  }
}
