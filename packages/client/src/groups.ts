import { readSecrets, rotateSecret } from "./secrets.ts";
import { path, type Transport } from "./transport.ts";
import type { Changes, Group, GroupSettings, Listing, Rotation, TestResult } from "./types.ts";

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

  /** The paths of the fields that `put` would change, masked ones included. */
  async compare(group: string | number, settings: GroupSettings): Promise<string[]> {
    const call = { query: { dryRun: true }, body: settings, repeatable: true };
    return (await this.#transport.json<{ changed: string[] }>("PUT", this.#path + path`/${group}`, call)).changed;
  }

  /** Changes some of them. `null` resets one. */
  async update(group: string | number, changes: Changes<GroupSettings>): Promise<Group> {
    return this.#transport.json("PATCH", this.#path + path`/${group}`, { body: changes, repeatable: true });
  }

  /** Newest first. It has some once it has a target. */
  async signingSecrets(group: string | number): Promise<string[]> {
    return readSecrets(this.#transport, this.#path + path`/${group}`);
  }

  async rotateSigningSecret(group: string | number, rotation: Rotation = {}): Promise<string[]> {
    return rotateSecret(this.#transport, this.#path + path`/${group}`, rotation);
  }

  /** Sends one signed delivery at once, through any pause or breaker. */
  async test(group: string | number, content: { payload?: unknown } = {}): Promise<TestResult> {
    return this.#transport.json("POST", this.#path + path`/${group}/test`, { body: content, isPlain: true });
  }

  /** Takes its own settings and secrets away. Its tasks and its pause stay. */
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
