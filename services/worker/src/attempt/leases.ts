import { type Shard, shardKey } from "@belfry/shared/model";
import { chunks, groupBy, type Log, messageOf, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { heartbeat, RENEW_AFTER, SCRIPT_TASKS, type Store } from "@belfry/shared/store";
import type { SendControl } from "../delivery/reply.ts";

/** However long leases are, since after an outage a poller waits only briefly for them to be renewed. */
const LOOK_EVERY_MS = 250;
/** A request that leaves with less than this left could arrive after the lease has lapsed. */
const SEND_MARGIN_MS = 500;

/** Attempts that hang may be in thousands of shards. Renewed all at once, they would make other tasks' starts wait. */
const SHARDS_AT_ONCE = 128;
const BETWEEN_CALLS_MS = 4;

export class OwnLease implements SendControl {
  readonly shard: Shard;
  readonly id: string;
  readonly token: string;
  /** On the monotonic clock, counted from when the call that granted or renewed it was sent. The store counts from later. */
  endsAtMs: number;
  withdraw: (() => void) | undefined;
  onSend: (() => void) | undefined;

  constructor(shard: Shard, id: string, token: string, endsAtMs: number) {
    this.shard = shard;
    this.id = id;
    this.token = token;
    this.endsAtMs = endsAtMs;
  }

  maySend(): boolean {
    return performance.now() < this.endsAtMs - SEND_MARGIN_MS;
  }
}

/** For a request that holds all of their tasks. It goes on while any is still this worker's, or the others would be repeated. */
export function jointControl(leases: OwnLease[]): SendControl {
  const control: SendControl = { maySend: () => leases.every((lease) => lease.maySend()) };
  const held = new Set(leases);
  for (const lease of leases) {
    lease.withdraw = () => {
      held.delete(lease);
      if (held.size === 0) control.withdraw?.();
    };
  }
  return control;
}

/** The leases of this worker's attempts, from their start until their result is recorded. */
export class Leases {
  /** The worker is stopping, and has cut its attempts short. */
  areWithdrawn = false;
  readonly lengthMs: number;
  readonly #store: Store;
  readonly #log: Log;
  readonly #own = new Set<OwnLease>();

  constructor(store: Store, log: Log, lengthMs: number) {
    this.lengthMs = lengthMs;
    this.#store = store;
    this.#log = log;
  }

  get size(): number {
    return this.#own.size;
  }

  hold(shard: Shard, id: string, token: string, askedAtMs: number): OwnLease {
    const lease = new OwnLease(shard, id, token, askedAtMs + this.lengthMs);
    this.#own.add(lease);
    return lease;
  }

  drop(lease: OwnLease): void {
    this.#own.delete(lease);
  }

  /** Cuts short every attempt, now and from now on. Each runs again elsewhere, under the same number. */
  withdrawAll(): void {
    this.areWithdrawn = true;
    for (const lease of this.#own) lease.withdraw?.();
  }

  /** Renews them until `signal` aborts, and withdraws the attempts that have passed to another worker. */
  async keep(signal: AbortSignal): Promise<void> {
    const renewing = new Set<string>();
    while (!signal.aborted) {
      const byMs = performance.now() + this.lengthMs * (1 - RENEW_AFTER);
      // By partition, since on a cluster one call serves only the shards of one.
      const aging = [...this.#own]
        .filter(({ endsAtMs }) => endsAtMs < byMs)
        .sort((a, b) => a.shard.partition - b.shard.partition);
      let calls = 0;
      for (const [key, leases] of groupBy(aging, (lease) => shardKey(lease.shard))) {
        if (renewing.has(key)) continue;
        if (++calls % SHARDS_AT_ONCE === 0) await sleep(BETWEEN_CALLS_MS, signal);
        renewing.add(key);
        // Not awaited, so that one silent node of a cluster delays no other's leases.
        void Promise.all(chunks(leases, SCRIPT_TASKS).map((some) => this.#renew(some))).then(() =>
          renewing.delete(key),
        );
      }
      await sleep(LOOK_EVERY_MS, signal);
    }
  }

  async #renew(leases: OwnLease[]): Promise<void> {
    const { shard } = leases[0] as OwnLease;
    const sentAtMs = performance.now();
    try {
      const replies = await heartbeat(
        this.#store,
        shard,
        leases.map(({ id, token }) => ({ id, token })),
        this.lengthMs,
      );
      for (const [index, lease] of leases.entries()) {
        if (replies[index] === "held") lease.endsAtMs = sentAtMs + this.lengthMs;
        else lease.withdraw?.();
      }
    } catch (error) {
      // The connection reports an outage. Attempts go on through one, and their results are accepted afterwards.
      if (!(error instanceof StoreUnavailable)) this.#log.error(shard, `renewing leases failed: ${messageOf(error)}`);
    }
  }
}
