import { MINUTE_MS, type Shard } from "@belfry/shared/model";
import { counter, type Log } from "@belfry/shared/platform";

const NAMED_QUEUES = 10;

/** Reports the due schedules that a full Redis had no room for: each time in a metric, and once a minute in the log. */
export class HeldSchedules {
  readonly #log: Log;
  readonly #count = counter(
    "belfry_schedule_holds_total",
    "Times that a due schedule was held back, because Redis was full.",
  );
  /** Since the last line. */
  readonly #queues = new Set<string>();
  #loggedAtMs = Number.NEGATIVE_INFINITY;

  constructor(log: Log) {
    this.#log = log;
  }

  note({ queue }: Shard, schedules: number): void {
    this.#count.inc(schedules);
    if (this.#queues.size < NAMED_QUEUES) this.#queues.add(queue);
    if (performance.now() - this.#loggedAtMs < MINUTE_MS) return;
    this.#loggedAtMs = performance.now();
    this.#log.warn(
      { queues: [...this.#queues] },
      "Redis is full, so due schedules are held back and create no tasks. Once there is room, their misfire setting applies. Raise maxmemory, or cancel or purge tasks.",
    );
    this.#queues.clear();
  }
}
