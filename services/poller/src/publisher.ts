import type { PublishRefs } from "@belfry/shared/ready";
import { noteUnpublished, type Store } from "@belfry/shared/store";

/** Publishes refs without holding up the poller. The shards' windows bound how many are on their way. */
export class Publisher {
  readonly #store: Store;
  readonly #publish: PublishRefs;
  readonly #onTheirWay = new Set<Promise<void>>();

  constructor(store: Store, publish: PublishRefs) {
    this.#store = store;
    this.#publish = publish;
  }

  send(batch: Parameters<PublishRefs>[0]): void {
    if (batch.refs.length === 0) return;
    // Each server's outage is reported by its connection. Where both fail, the claims stall, and are rescued then.
    const sending: Promise<void> = this.#publish(batch)
      .catch(() => noteUnpublished(this.#store, batch.shard))
      .catch(() => undefined)
      .finally(() => this.#onTheirWay.delete(sending));
    this.#onTheirWay.add(sending);
  }

  async settled(): Promise<void> {
    await Promise.all(this.#onTheirWay);
  }
}
