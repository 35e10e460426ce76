import { scryptSync } from "node:crypto";
import { decrypt, encrypt } from "./cipher.ts";

/** In place of a key, it stands for no encryption. */
export const NO_KEY = "none";

const SEALED = "sealed:";

/** Encrypts queues' documents with the first of its keys, and opens those of any. Each is bound to its queue's name. */
export class Keyring {
  readonly #keys: (Buffer | undefined)[];

  constructor(texts: string[] = []) {
    // People choose these, so guessing one must be slow.
    this.#keys = texts.map((text) => (text === NO_KEY ? undefined : scryptSync(text, "belfry secrets key", 32)));
  }

  get hasKeys(): boolean {
    return this.#keys.some(Boolean);
  }

  get encrypts(): boolean {
    return this.#keys[0] !== undefined;
  }

  seal(queue: string, json: string): string {
    return this.#keys[0] ? SEALED + encrypt(this.#keys[0], queue, json) : json;
  }

  /** Undefined if no key fits. `isCurrent` says that it is stored as `seal` would store it. */
  open(queue: string, stored: string): { json: string; isCurrent: boolean } | undefined {
    if (!stored.startsWith(SEALED)) return { json: stored, isCurrent: !this.encrypts };
    for (const [index, key] of this.#keys.entries()) {
      const json = key && decrypt(key, queue, stored.slice(SEALED.length));
      if (json) return { json, isCurrent: index === 0 };
    }
    return undefined;
  }
}
