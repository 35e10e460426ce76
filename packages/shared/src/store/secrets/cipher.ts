import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** With this as its nonce, the same text always gives the same result, and that is all that the result shows. */
export function nonceFor(key: Buffer, owner: string, text: string): Buffer {
  const nonceKey = createHmac("sha256", key).update("nonce").digest();
  return createHmac("sha256", nonceKey).update(`${owner}\0${text}`).digest().subarray(0, NONCE_BYTES);
}

/** The result opens only for the same `owner`, so it cannot be moved to another. */
export function encrypt(key: Buffer, owner: string, text: string, nonce: Buffer = randomBytes(NONCE_BYTES)): string {
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(owner));
  const body = Buffer.concat([cipher.update(text), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url");
}

/** Undefined if the key does not fit. */
export function decrypt(key: Buffer, owner: string, encrypted: string): string | undefined {
  const bytes = Buffer.from(encrypted, "base64url");
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
