import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";

/** In place of a key, it stands for no encryption. */
export const NO_KEY = "none";

const CIPHER = "aes-256-gcm";
const SEALED = "sealed:";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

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
    if (!this.#keys[0]) return json;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#keys[0], nonce).setAAD(Buffer.from(queue));
    const body = Buffer.concat([cipher.update(json), cipher.final()]);
    return SEALED + Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url");
  }

  /** Undefined if no key fits. `isCurrent` says that it is stored as `seal` would store it. */
  open(queue: string, stored: string): { json: string; isCurrent: boolean } | undefined {
    if (!stored.startsWith(SEALED)) return { json: stored, isCurrent: !this.encrypts };
    const bytes = Buffer.from(stored.slice(SEALED.length), "base64url");
    for (const [index, key] of this.#keys.entries()) {
      const json = key && decrypt(key, queue, bytes);
      if (json) return { json, isCurrent: index === 0 };
    }
    return undefined;
  }
}

function decrypt(key: Buffer, queue: string, bytes: Buffer): string | undefined {
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(queue)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
