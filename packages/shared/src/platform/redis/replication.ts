import type { Redis } from "ioredis";
import { StoreUnavailable } from "./errors.ts";

export const WAIT_MS = 1000;
/** They add up to that. */
const KVROCKS_WAITS_MS = [30, 200, 770];
const NUDGE_CHANNEL = "belfry:nudge";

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
    this.isWaiting = true;
    const replicas = await (isKvrocks ? this.#waitOnKvrocks() : this.#node.wait(this.#minReplicas, WAIT_MS)).finally(
      () => {
        this.isWaiting = false;
      },
    );
    if (replicas < this.#minReplicas) {
      throw new StoreUnavailable(
        `${replicas} replicas confirmed a write, and BELFRY_REDIS_MIN_REPLICAS asks for ${this.#minReplicas}`,
      );
    }
    return socket;
  }

  /**
   * Kvrocks asks replicas to confirm only along with a write. So a `WAIT` that comes after its write has been sent to
   * them hears nothing until the next. A `PUBLISH` is such a write, and leaves no key.
   */
  async #waitOnKvrocks(): Promise<number> {
    let replicas = 0;
    for (const [tries, ms] of KVROCKS_WAITS_MS.entries()) {
      this.#node.stream.cork();
      const both = Promise.all([
        tries > 0 && this.#node.publish(NUDGE_CHANNEL, ""),
        this.#node.wait(this.#minReplicas, ms),
      ]);
      this.#node.stream.uncork();
      [, replicas] = await both;
      if (replicas >= this.#minReplicas) break;
    }
    return replicas;
  }
}
