import { type Shard, shardKey } from "@belfry/shared/model";
import { chunks, groupBy, type Log, messageOf, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { heartbeat, LEASE_MS, SCRIPT_TASKS, type Store } from "@belfry/shared/store";
import type { SendControl } from "../delivery/reply.ts";

const RENEW_AFTER_MS = 1000;
/** A request that leaves with less than this left could arrive after the lease has lapsed. */
const SEND_MARGIN_MS = 500;

/** Attempts that hang may be in thousands of shards. Renewed all at once, they would make other tasks' starts wait. */
const CALLS_AT_ONCE = 64;
const BETWEEN_CALLS_MS = 10;

export class HeldLease implements SendControl {
  readonly shard: Shard;
  readonly id: string;
  readonly token: string;
  /** When the call that granted or renewed it was sent, on the monotonic clock. The store counts from later. */
  renewedAtMs: number;
  withdraw: (() => void) | undefined;
  onSend: (() => void) | undefined;

  constructor(shard: Shard, id: string, token: string, renewedAtMs: number) {
    this.shard = shard;
    this.id = id;
    this.token = token;
    this.renewedAtMs = renewedAtMs;
  }

  maySend(): boolean {
    return performance.now() < this.renewedAtMs + LEASE_MS - SEND_MARGIN_MS;
  }
}

/** The leases of this worker's attempts, from their start until their result is recorded. */
export class Leases {
  /** The worker is stopping, and has cut its attempts short. */
  areWithdrawn = false;
  readonly #store: Store;
  readonly #log: Log;
  readonly #held = new Set<HeldLease>();

  constructor(store: Store, log: Log) {
    this.#store = store;
    this.#log = log;
  }

  get size(): number {
    return this.#held.size;
  }

  hold(shard: Shard, id: string, token: string, askedAtMs: number): HeldLease {
    const lease = new HeldLease(shard, id, token, askedAtMs);
    this.#held.add(lease);
    return lease;
  }

  drop(lease: HeldLease): void {
    this.#held.delete(lease);
  }

  /** Cuts short every attempt, now and from now on. Each runs again elsewhere, under the same number. */
  withdrawAll(): void {
    this.areWithdrawn = true;
    for (const lease of this.#held) lease.withdraw?.();
  }

  /** Renews them until `signal` aborts, and withdraws the attempts that have passed to another worker. */
  async keep(signal: AbortSignal): Promise<void> {
    const renewing = new Set<string>();
    while (!signal.aborted) {
      const aging = [...this.#held].filter((lease) => performance.now() - lease.renewedAtMs > RENEW_AFTER_MS);
      let calls = 0;
      for (const [key, leases] of groupBy(aging, (lease) => shardKey(lease.shard))) {
        if (renewing.has(key)) continue;
        if (++calls % CALLS_AT_ONCE === 0) await sleep(BETWEEN_CALLS_MS, signal);
        renewing.add(key);
        // Not awaited, so that one silent node of a cluster delays no other's leases.
        void Promise.all(chunks(leases, SCRIPT_TASKS).map((some) => this.#renew(some))).then(() =>
          renewing.delete(key),
        );
      }
      await sleep(RENEW_AFTER_MS / 2, signal);
    }
  }

  async #renew(leases: HeldLease[]): Promise<void> {
    const { shard } = leases[0] as HeldLease;
    const sentAtMs = performance.now();
    try {
      const replies = await heartbeat(
        this.#store,
        shard,
        leases.map(({ id, token }) => ({ id, token })),
      );
      for (const [index, lease] of leases.entries()) {
        if (replies[index] === "held") lease.renewedAtMs = sentAtMs;
        else lease.withdraw?.();
      }
    } catch (error) {
      // The connection reports an outage. Attempts go on through one, and their results are accepted afterwards.
      if (!(error instanceof StoreUnavailable)) this.#log.error(shard, `renewing leases failed: ${messageOf(error)}`);
    }
  }
}
