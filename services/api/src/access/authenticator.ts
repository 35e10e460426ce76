import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import { Problem } from "@belfry/shared/input";
import { isoTime, limits } from "@belfry/shared/model";
import { type ApiKey, readApiKey, type Store, useApiKey } from "@belfry/shared/store";
import { LRUCache } from "lru-cache";
import type { Caller } from "./caller.ts";

/** A revoked key stops working on every api within this time. */
const TRUST_FOR_MS = 2000;
const SECRET = /^bk_([0-9a-f]{16})_[0-9a-f]{64}$/;

// A fast hash is enough: a secret is 256 random bits, not a password.
const digest = (secret: string): Buffer => hash("sha256", secret, "buffer");

/** The secret carries its key's id, so that looking it up compares nothing secret. */
export function newCredentials(): { id: string; secret: string; secretHash: string } {
  const id = randomBytes(8).toString("hex");
  const secret = `bk_${id}_${randomBytes(32).toString("hex")}`;
  return { id, secret, secretHash: digest(secret).toString("hex") };
}

export class Authenticator {
  readonly #store: Store;
  readonly #adminDigest: Buffer | undefined;
  readonly #trusted = new LRUCache<string, ApiKey>({ max: limits.apiKeys, ttl: TRUST_FOR_MS, ttlResolution: 0 });

  /** Those of them whose use has been noted. */
  readonly #noted = new WeakSet<ApiKey>();

  constructor(store: Store, adminKey: string | undefined) {
    this.#store = store;
    this.#adminDigest = adminKey === undefined ? undefined : digest(adminKey);
  }

  get isOn(): boolean {
    return this.#adminDigest !== undefined;
  }

  async identify(authorization = ""): Promise<Caller> {
    if (!this.#adminDigest) return "admin";
    const secret = /^Bearer +(\S.*)$/i.exec(authorization)?.[1];
    if (!secret) throw new Problem("unauthorized", 'This needs a key. Send it as "Authorization: Bearer <key>".');
    const given = digest(secret);
    if (timingSafeEqual(given, this.#adminDigest)) return "admin";
    const id = SECRET.exec(secret)?.[1];
    const key = id && (await this.#find(id));
    if (!key || !timingSafeEqual(given, Buffer.from(key.secretHash, "hex")))
      throw new Problem("unauthorized", "The key is not valid, or has been revoked.");
    if (key.expiresAtMs !== undefined && key.expiresAtMs <= this.#store.clock.nowMs())
      throw new Problem("unauthorized", `The key expired at ${isoTime(key.expiresAtMs)}.`);
    if (!this.#noted.has(key)) useApiKey(this.#store, key).catch(() => undefined);
    this.#noted.add(key);
    return key;
  }

  nameOf(caller: Caller): string | undefined {
    if (!this.isOn) return undefined;
    return caller === "admin" ? caller : caller.name;
  }

  forget(id: string): void {
    this.#trusted.delete(id);
  }

  async #find(id: string): Promise<ApiKey | undefined> {
    const trusted = this.#trusted.get(id);
    if (trusted) return trusted;
    const key = await readApiKey(this.#store, id);
    if (key) this.#trusted.set(id, key);
    return key;
  }
}
