import type { Redis } from "ioredis";
import { StoreUnavailable } from "./errors.ts";
import { replicasInDoubt } from "./follow-primary.ts";
import { readInfo, replicasWanted } from "./info.ts";
import { waitOnKvrocks } from "./kvrocks-replicas.ts";

export const WAIT_MS = 1000;
/** While the sentinels do not vouch for the primary, it waits for them and for every replica by turns. */
const TURNS = 10;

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
    const { wanted } = this;
    let [replicas, inDoubt] = await Promise.all([this.#count(wanted, WAIT_MS, isKvrocks), replicasInDoubt(socket)]);
    // The replica may have left the list meanwhile.
    if (replicas < wanted && replicas < (await this.#countAgain()))
      throw new StoreUnavailable(
        `${replicas} replicas confirmed a write, and BELFRY_REDIS_MIN_REPLICAS asks for ${wanted}`,
      );
    for (let turn = 0; replicas < inDoubt; turn++) {
      if (turn === TURNS || this.#node.stream !== socket)
        throw new StoreUnavailable(
          "the sentinels do not vouch for the primary, and not every replica confirmed a write",
        );
      replicas = await this.#count(inDoubt, WAIT_MS / TURNS, isKvrocks);
      if (replicas < inDoubt) inDoubt = await replicasInDoubt(socket);
    }
    return socket;
  }

  #count(wanted: number, withinMs: number, isKvrocks: boolean): Promise<number> {
    this.isWaiting = !isKvrocks;
    return (isKvrocks ? waitOnKvrocks(this.#node, wanted, withinMs) : this.#node.wait(wanted, withinMs)).finally(() => {
      this.isWaiting = false;
    });
  }
}
