import { hash } from "node:crypto";
import type { Store } from "../store.ts";
import type { Position } from "./find.ts";

const KEEP_MS = 30_000;

/**
 * Where a bulk action has got to. Its callers repeat one request until `hasMore` is false and carry no cursor, so
 * without this they could never get past a long stretch of tasks that do not match.
 */
export class Bookmark<Place = Position> {
  readonly #store: Store;
  readonly #key: string;

  constructor(store: Store, request: unknown) {
    this.#store = store;
    this.#key = store.keys.meta(`bookmark:${hash("sha256", JSON.stringify(request), "base64url")}`);
  }

  async read(): Promise<Place | undefined> {
    const stored = await this.#store.redis.command(this.#key, "get", this.#key);
    return stored ? JSON.parse(String(stored)) : undefined;
  }

  async write(position: Place | undefined): Promise<void> {
    const { redis } = this.#store;
    if (position) await redis.commandEvenIfFull(this.#key, "set", JSON.stringify(position), "PX", KEEP_MS);
    else await redis.command(this.#key, "del", this.#key);
  }
}
