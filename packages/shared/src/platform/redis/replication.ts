import type { Redis } from "ioredis";
import { StoreUnavailable } from "./errors.ts";
import { readInfo, replicasWanted } from "./info.ts";
import { waitOnKvrocks } from "./kvrocks-replicas.ts";

export const WAIT_MS = 1000;

/**
 * Confirms that replicas hold what one connection wrote. `WAIT` blocks its connection, so only one is out at a
 * time, and the writes that were answered meanwhile share the next.
 */
export class Replication {
  isWaiting = false;
  readonly #node: Redis;
  /** How many replicas a write waits for. */
  wanted: number;
  readonly #minReplicas: number | undefined;
  #counted: { socket: object; atMs: number } | undefined;
  #counting: Promise<number> | undefined;
  #current: Promise<unknown> = Promise.resolve();
  #next: Promise<object> | undefined;

  constructor(node: Redis, minReplicas: number | undefined) {
    this.wanted = minReplicas ?? 0;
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

  /** Brings `wanted` up to date, about once a second. Call it as a write leaves, and it costs no round trip. */
  keepCount(): Promise<number> | undefined {
    const isFresh = this.#counted?.socket === this.#node.stream && performance.now() < this.#counted.atMs + WAIT_MS;
    if (this.#minReplicas !== undefined || isFresh) return undefined;
    this.#counting ??= this.#countAgain().finally(() => {
      this.#counting = undefined;
    });
    return this.#counting;
  }

  async #countAgain(): Promise<number> {
    if (this.#minReplicas !== undefined) return this.#minReplicas;
    const socket = this.#node.stream;
    this.wanted = replicasWanted(readInfo(await this.#node.info("replication")), undefined);
    this.#counted = { socket, atMs: performance.now() };
    return this.wanted;
  }

  async #wait(isKvrocks: boolean): Promise<object> {
    if (this.#node.status !== "ready") throw new StoreUnavailable("the connection broke before replicas confirmed");
    const socket = this.#node.stream;
    this.isWaiting = !isKvrocks;
    const { wanted } = this;
    const count = isKvrocks ? waitOnKvrocks(this.#node, wanted, WAIT_MS) : this.#node.wait(wanted, WAIT_MS);
    const replicas = await count.finally(() => {
      this.isWaiting = false;
    });
    // The replica may have left the list meanwhile.
    if (replicas >= wanted || replicas >= (await this.#countAgain())) return socket;
    throw new StoreUnavailable(
      `${replicas} replicas confirmed a write, and BELFRY_REDIS_MIN_REPLICAS asks for ${wanted}`,
    );
  }
}
