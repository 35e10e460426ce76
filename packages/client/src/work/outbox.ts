import { firstBatchOf } from "../batches.ts";
import { BelfryError, type Problem } from "../errors.ts";
import type { Transport } from "../transport.ts";
import type { Heartbeat } from "../types.ts";
import { wait } from "../wait.ts";

/** Reports gather while a request is under way, but no longer than this: one that hangs must not cost the others their leases. */
const GATHER_MS = 100;

export type Verb = "succeed" | "fail" | "snooze" | "heartbeat";
export type Answer = Partial<Heartbeat> | Error;

/** Sends the reports of one verb in batches, and each only once. */
export class Outbox {
  readonly #transport: Transport;
  readonly #verb: Verb;
  readonly #bodies: string[] = [];
  readonly #answerers: ((answer: Answer) => void)[] = [];
  #isSending = false;

  constructor(transport: Transport, verb: Verb) {
    this.#transport = transport;
    this.#verb = verb;
  }

  send(body: string): Promise<Answer> {
    this.#bodies.push(body);
    if (!this.#isSending) void this.#sendAll();
    return new Promise((resolve) => this.#answerers.push(resolve));
  }

  async #sendAll(): Promise<void> {
    this.#isSending = true;
    // For handlers that end together.
    await undefined;
    while (this.#bodies.length > 0) {
      const count = firstBatchOf(this.#bodies);
      await Promise.race([
        this.#post(this.#bodies.splice(0, count), this.#answerers.splice(0, count)),
        wait(GATHER_MS),
      ]);
    }
    this.#isSending = false;
  }

  async #post(bodies: string[], answerers: ((answer: Answer) => void)[]): Promise<void> {
    const answers: Answer[] = await this.#transport
      .json<{ results: (Heartbeat & { error?: Problem })[] }>("POST", `/v1/attempts/${this.#verb}`, {
        body: `{"items":[${bodies.join(",")}]}`,
        isPlain: true,
        retries: 0,
      })
      .then(({ results }) => results.map((result) => (result.error ? new BelfryError(result.error) : result)))
      .catch((error) => bodies.map(() => error));
    for (const [index, answer] of answerers.entries()) answer(answers[index] as Answer);
  }
}
