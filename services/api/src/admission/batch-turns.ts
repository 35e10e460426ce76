import { Problem } from "@belfry/shared/input";
import { limits } from "@belfry/shared/model";
import { inSlice } from "@belfry/shared/platform";
import { Semaphore } from "async-mutex";
import { overloads } from "../metrics/overloads.ts";

/** The store answers these well within a command's timeout. With more, all time out together and are all sent again. */
const ITEMS_AT_ONCE = 4 * limits.batchTasks;

const TOO_MANY_WAIT = new Problem(
  "overloaded",
  `This api holds its limit of ${limits.heldBatchItems} items of batches, and has stored nothing of this one. Send it again shortly.`,
);
const HUNG_UP = new Problem("invalid_request", "The caller hung up before its batch's turn came.");

/** Runs a batch's work on the store, once those before it have left room. */
export type InTurn = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Bounds batches by their items. Small tasks cost the store and the api far more than their bytes suggest. */
export class BatchTurns {
  readonly #turns = new Semaphore(ITEMS_AT_ONCE);
  #heldItems = 0;

  /** What `serve` does outside its turn, such as looking up a slow host, holds up no other batch. */
  async hold<Result>(items: number, hangUp: AbortSignal, serve: (inTurn: InTurn) => Promise<Result>): Promise<Result> {
    if (this.#heldItems + items > limits.heldBatchItems) {
      overloads.inc();
      throw TOO_MANY_WAIT;
    }
    this.#heldItems += items;
    try {
      // Checking many batches in one go would keep the store's answers unread until they had timed out.
      return await inSlice(() => serve((work) => this.#inTurn(Math.max(1, items), hangUp, work)));
    } finally {
      this.#heldItems -= items;
    }
  }

  /** A caller that gave up waiting sends its batch again, so this copy would only keep others waiting. */
  #inTurn<Result>(items: number, hangUp: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const waits = this.#turns.getValue() < items;
    return this.#turns.runExclusive(() => (waits && hangUp.aborted ? Promise.reject(HUNG_UP) : work()), items);
  }
}
