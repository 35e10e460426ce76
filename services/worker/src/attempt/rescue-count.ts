import { MINUTE_MS, SECOND_MS } from "@belfry/shared/model";
import { counter, type Log, sleep } from "@belfry/shared/platform";
import type { Membership } from "@belfry/shared/store";

/** Rescue hides a failure, so it is reported: in a metric, in the list of processes, and in the log. */
export class RescueCount {
  readonly #total = counter(
    "belfry_rescued_total",
    "Attempts that were started without Kafka, because they had stalled.",
  );
  #thisSecond = 0;

  add(): void {
    this.#total.inc();
    this.#thisSecond++;
  }

  async report(membership: Membership, log: Log, signal: AbortSignal): Promise<void> {
    let bySecond: number[] = [];
    let lastMinute = 0;
    while (!signal.aborted) {
      await sleep(SECOND_MS, signal);
      const before = lastMinute;
      bySecond = [this.#thisSecond, ...bySecond].slice(0, MINUTE_MS / SECOND_MS);
      this.#thisSecond = 0;
      lastMinute = bySecond.reduce((sum, count) => sum + count);
      if (lastMinute !== before) membership.announce({ rescuedLastMinute: lastMinute });
      if (lastMinute > 0 && before === 0)
        log.warn(
          "tasks have stalled on their way through a poller, Kafka or another worker, so this worker takes them from Redis",
        );
      if (lastMinute === 0 && before > 0) log.info("no task has needed a rescue for a minute");
    }
  }
}
