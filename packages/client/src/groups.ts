import { path, type Transport } from "./transport.ts";
import type { Group, GroupSettings, Listing } from "./types.ts";

export class Groups {
  readonly #transport: Transport;
  readonly #path: string;

  constructor(transport: Transport, queuePath: string) {
    this.#transport = transport;
    this.#path = `${queuePath}/groups`;
  }

  /** Those that have unfinished tasks or settings, in no fixed order. One may come twice. */
  list(): Listing<Group> {
    return this.#transport.pages(this.#path);
  }

  async get(group: string | number): Promise<Group> {
    return this.#transport.json("GET", this.#path + path`/${group}`);
  }

  /** Replaces its own settings. What they leave out comes from the queue's `perGroup`. */
  async put(group: string | number, settings: GroupSettings): Promise<Group> {
    return this.#transport.json("PUT", this.#path + path`/${group}`, { body: settings, repeatable: true });
  }

  /** Takes its own settings away. Its tasks and its pause stay. */
  async reset(group: string | number): Promise<Group> {
    return this.#transport.json("DELETE", this.#path + path`/${group}`, { repeatable: true });
  }

  async pause(group: string | number): Promise<Group> {
    return this.#transport.json("POST", this.#path + path`/${group}/pause`, { repeatable: true });
  }

  async resume(group: string | number): Promise<Group> {
    return this.#transport.json("POST", this.#path + path`/${group}/resume`, { repeatable: true });
  }
}
