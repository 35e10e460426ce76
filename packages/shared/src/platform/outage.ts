import { messageOf } from "./errors.ts";
import type { Log } from "./log.ts";
import { errors } from "./metrics/registry.ts";

/** Logs one line when a server goes away and one when it is back, however often it is tried in between. */
export class Outage {
  readonly #log: Log;
  readonly #server: string;
  #away = false;

  /** `server` begins with Redis, Kafka or etcd, and names the setting, as in "Redis at localhost:6379 (BELFRY_REDIS_URL)". */
  constructor(log: Log, server: string) {
    this.#log = log;
    this.#server = server;
  }

  failed(error: unknown): void {
    errors.inc({ source: this.#server.slice(0, this.#server.indexOf(" ")).toLowerCase() });
    if (!this.#away) this.#log.warn(`${this.#server} is unavailable, trying again: ${messageOf(error)}`);
    this.#away = true;
  }

  succeeded(): void {
    if (this.#away) this.#log.info(`${this.#server} is available`);
    this.#away = false;
  }
}
