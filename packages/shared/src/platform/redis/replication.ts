import type { Redis } from "ioredis";
import { StoreUnavailable } from "./errors.ts";
import { waitOnKvrocks } from "./kvrocks-replicas.ts";

export const WAIT_MS = 1000;

/**
 * Confirms that replicas hold what one connection wrote. `WAIT` blocks its connection, so only one is out at a
 * time, and the writes that were answered meanwhile share the next.
 */
export class Replication {
  isWaiting = false;
  readonly #node: Redis;
  readonly #minReplicas: number;
  #current: Promise<unknown> = Promise.resolve();
  #next: Promise<object> | undefined;

  constructor(node: Redis, minReplicas: number) {
    this.#node = node;
    this.#minReplicas = minReplicas;
  }

  /** `socket` carried the write. `WAIT` on a later socket knows nothing of it, and would pass at once. */
  async confirm(socket: object, isKvrocks: boolean): Promise<void> {
    this.#next ??= this.#current.then(() => {
      this.#next = undefined;
      const wait = this.#wait(isKvrocks);
      this.#current = wait.catch(() => undefined);
      return wait;
    });
    if ((await this.#next) !== socket) throw new StoreUnavailable("the connection broke before replicas confirmed");
  }

  async #wait(isKvrocks: boolean): Promise<object> {
    if (this.#node.status !== "ready") throw new StoreUnavailable("the connection broke before replicas confirmed");
    const socket = this.#node.stream;
    this.isWaiting = !isKvrocks;
    const count = isKvrocks
      ? waitOnKvrocks(this.#node, this.#minReplicas, WAIT_MS)
      : this.#node.wait(this.#minReplicas, WAIT_MS);
    const replicas = await count.finally(() => {
      this.isWaiting = false;
    });
    if (replicas < this.#minReplicas) {
      throw new StoreUnavailable(
        `${replicas} replicas confirmed a write, and BELFRY_REDIS_MIN_REPLICAS asks for ${this.#minReplicas}`,
      );
    }
    return socket;
  }
}
