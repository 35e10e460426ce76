import type { Problem } from "@belfry/shared/input";
import { limits } from "@belfry/shared/model";
import { coalesce } from "@belfry/shared/platform";
import { type ApiKey, SCRIPT_TASKS, type Store, useApiKey } from "@belfry/shared/store";
import { LRUCache } from "lru-cache";
import { type Caller, quotaExceeded } from "./caller.ts";

/** For this long an api refuses a key that has spent its rate without asking Redis, so that its flood costs others nothing. */
const REFUSE_FOR_MS = 250;

/** How many of what was wanted may pass, and what the others are told. */
export interface Grant {
  count: number;
  refusal?: Problem;
}

/** Holds keys to their rates, across all apis. A request counts once, and once more for each further item or task. */
export class KeyRates {
  /** When each spent period ends, on the monotonic clock. */
  readonly #spent = new LRUCache<string, number>({ max: limits.apiKeys, ttl: REFUSE_FOR_MS, ttlResolution: 0 });
  readonly #ask: (key: ApiKey, wanted: number) => Promise<Grant>;

  constructor(store: Store) {
    this.#ask = coalesce({
      keyOf: ({ id }: ApiKey) => id,
      maxItems: SCRIPT_TASKS,
      run: async (key: ApiKey, wishes: number[]) => {
        const wanted = wishes.reduce((sum, count) => sum + count);
        let { granted, leftMs } = await useApiKey(store, key, wanted);
        const endsAtMs = performance.now() + leftMs;
        if (granted < wanted) this.#spent.set(key.id, endsAtMs);
        return wishes.map((wish) => {
          const count = Math.min(wish, granted);
          granted -= count;
          return { count, refusal: count < wish ? overRate(key, endsAtMs) : undefined };
        });
      },
    });
  }

  take(caller: Caller, wanted: number): Grant | Promise<Grant> {
    if (caller === "admin" || !caller.quota?.rate || wanted === 0) return { count: wanted };
    const endsAtMs = this.#spent.get(caller.id) ?? 0;
    return endsAtMs > performance.now() ? { count: 0, refusal: overRate(caller, endsAtMs) } : this.#ask(caller, wanted);
  }

  /** For the items of a request that has been let in, which pays for the first. */
  async takeForItems(caller: Caller, items: number): Promise<Grant> {
    const { count, refusal } = await this.take(caller, Math.max(0, items - 1));
    return { count: Math.min(items, count + 1), refusal };
  }
}

function overRate({ quota }: ApiKey, endsAtMs: number): Problem {
  const allowed = `${quota?.rate?.limit} in ${quota?.rate?.per}`;
  const retryAfterMs = Math.max(1, Math.ceil(endsAtMs - performance.now()));
  return quotaExceeded(
    "rate",
    `a rate of ${allowed}, in which each item of a batch counts. Send it again later.`,
    retryAfterMs,
  );
}
