import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { badField } from "@belfry/shared/input";
import type { z } from "zod";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Cursors are encrypted, because a page can end on a queue or a task that the caller may not see. */
export class Cursors {
  readonly #key: Buffer;

  /** Every api has the same admin key, and without one there is nothing to hide. */
  constructor(adminKey = "") {
    this.#key = createHmac("sha256", adminKey).update("cursors").digest();
  }

  encode(value: unknown): string | null {
    if (value === undefined) return null;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    const sealed = [nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()];
    return Buffer.concat(sealed).toString("base64url");
  }

  /** An empty cursor is the first page. */
  decode<Value>(cursor: string | undefined, schema: z.ZodType<Value>): Value | undefined {
    if (!cursor) return undefined;
    try {
      const sealed = Buffer.from(cursor, "base64url");
      const cipher = createDecipheriv(CIPHER, this.#key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      cipher.setAuthTag(sealed.subarray(-TAG_BYTES));
      const text = Buffer.concat([cipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]);
      return schema.parse(JSON.parse(text.toString()));
    } catch {
      throw badField("cursor", "is not one that this route gave out; pass nextCursor unchanged, with the same filter");
    }
  }
}
