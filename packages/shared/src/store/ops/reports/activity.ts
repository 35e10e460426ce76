import { type Attempt, MINUTE_MS, type Verdict } from "@belfry/shared/model";
import { sleep } from "@belfry/shared/platform";
import { command, metaScript, type Store } from "../../runtime/index.ts";
import { Outcomes } from "./failures.ts";

const addCounts = metaScript<[string | number, number][]>("count-attempts");

const FLUSH_EVERY_MS = 2000;

const keyOf = ({ keys }: Store, minute: number): string => keys.meta(`minute:${minute}`);

/** Rounds up by at most a fifth, so that a minute has few counts. */
const bucketOf = (ms: number): number => Math.ceil(2 ** (Math.ceil(4 * Math.log2(Math.max(1, ms))) / 4));

/** A process's counts of attempts, by the minute and by queue, for the overview. They only inform, so an outage may lose some. */
export class AttemptCounts {
  readonly #store: Store;
  #counts = new Map<string | number, number>();
  #outcomes = new Outcomes();

  constructor(store: Store) {
    this.#store = store;
  }

  /** With no `lateMs` for an attempt that a limit may have held. */
  add(queue: string, { verdict: { kind }, attempt }: { verdict: Verdict; attempt: Attempt }, lateMs?: number): void {
    if (kind === "succeeded") {
      this.#count("succeeded");
      this.#outcomes.succeeded(queue);
    } else if (kind === "retry" || kind === "dead") {
      this.#count("failed");
      this.#outcomes.failed(queue, kind, attempt.error);
    }
    if (lateMs !== undefined) this.#count(bucketOf(lateMs));
  }

  async flush(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const key = keyOf(this.#store, Math.floor(this.#store.clock.nowMs() / MINUTE_MS));
      await sleep(FLUSH_EVERY_MS, signal);
      const [counts, outcomes] = [[...this.#counts], this.#outcomes];
      if (counts.length === 0) continue;
      this.#counts = new Map();
      this.#outcomes = new Outcomes();
      await Promise.allSettled([addCounts(this.#store, counts, () => key), outcomes.flush(this.#store)]);
    }
  }

  #count(name: string | number): void {
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
  }
}

export interface Minute {
  atMs: number;
  succeeded: number;
  failed: number;
  latenessP50Ms?: number;
  latenessP99Ms?: number;
}

/** The last hour, oldest first. */
export function readActivity(store: Store): Promise<Minute[]> {
  const first = Math.floor(store.clock.nowMs() / MINUTE_MS) - 59;
  return Promise.all(Array.from({ length: 60 }, (_, n) => readMinute(store, first + n)));
}

async function readMinute(store: Store, minute: number): Promise<Minute> {
  const { succeeded, failed, ...buckets } = await command<Record<string, Buffer>>(
    store,
    "hgetall",
    keyOf(store, minute),
  );
  // Keys that are whole numbers come in rising order.
  const rising = Object.entries(buckets).map(([ms, count]) => ({ ms: Number(ms), count: Number(count) }));
  function percentile(share: number): number | undefined {
    let left = share * rising.reduce((sum, { count }) => sum + count, 0);
    for (const { ms, count } of rising) {
      left -= count;
      if (left <= 0) return ms;
    }
    return undefined;
  }
  const counts = { succeeded: Number(succeeded ?? 0), failed: Number(failed ?? 0) };
  return { atMs: minute * MINUTE_MS, ...counts, latenessP50Ms: percentile(0.5), latenessP99Ms: percentile(0.99) };
}
