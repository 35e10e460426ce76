import type { Transport } from "./transport.ts";
import type { Duration, Heartbeat, When } from "./types.ts";

/** Reports on open attempts. Each needs only the token, and throws `attempt_over` once another outcome stands. */
export class Attempts {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** A RawJson is stored as it is written. */
  async succeed(token: string, { result }: { result?: unknown } = {}): Promise<void> {
    await this.#report("succeed", { token, result });
  }

  /** With `retry: false`, the task ends as dead. */
  async fail(token: string, failure: { error?: string; retry?: boolean } = {}): Promise<void> {
    await this.#report("fail", { token, ...failure });
  }

  /** Schedules the task again, and uses no attempt. */
  async snooze(token: string, when: When): Promise<void> {
    await this.#report("snooze", { token, ...when });
  }

  heartbeat(token: string, news: { lease?: Duration; progress?: unknown } = {}): Promise<Heartbeat> {
    return this.#report("heartbeat", { token, ...news });
  }

  #report<Reply>(verb: string, body: object): Promise<Reply> {
    return this.#transport.json("POST", `/v1/attempts/${verb}`, { body, repeatable: true, isPlain: true });
  }
}
