import { withDeadline } from "@belfry/shared/platform";
import { keyOnEachNode, type Store } from "@belfry/shared/store";

const PROBE_WITHIN_MS = 2000;
const UNFIT_AFTER_MS = 2000;
const REST_MS = 3000;

/** Whether this poller can reach both ends of its work. One that cannot must not sit on partitions that others could serve. */
export class Fitness {
  readonly #store: Store;
  readonly #reachReadyQueue: () => Promise<unknown>;
  #failingSinceMs: number | undefined;
  #refusedSinceMs: number | undefined;
  #restUntilMs = 0;

  constructor(store: Store, reachReadyQueue: () => Promise<unknown>) {
    this.#store = store;
    this.#reachReadyQueue = reachReadyQueue;
  }

  isFit(): boolean {
    const nowMs = performance.now();
    return nowMs >= this.#restUntilMs && nowMs - (this.#failingSinceMs ?? nowMs) < UNFIT_AFTER_MS;
  }

  /** Kafka may answer a probe and still refuse every write. Only publishing shows that, so the poller rests and tries again. */
  async watch(publishing: Promise<void>): Promise<void> {
    try {
      await publishing;
      this.#refusedSinceMs = undefined;
    } catch (error) {
      this.#refusedSinceMs ??= performance.now();
      if (performance.now() - this.#refusedSinceMs >= UNFIT_AFTER_MS) this.#restUntilMs = performance.now() + REST_MS;
      throw error;
    }
  }

  async probe(): Promise<void> {
    const beganAtMs = performance.now();
    // Any node will do: one that is down for everybody is no reason to leave the others unserved.
    const reachStore = Promise.any(keyOnEachNode(this.#store).map((key) => this.#store.redis.command(key, "ping")));
    try {
      await withDeadline(Promise.all([reachStore, this.#reachReadyQueue()]), PROBE_WITHIN_MS);
      this.#failingSinceMs = undefined;
    } catch {
      this.#failingSinceMs ??= beganAtMs;
    }
  }
}
