import { hash } from "node:crypto";
import { command, readJson, type Store } from "../../runtime/index.ts";
import type { Position } from "./find.ts";

const KEEP_MS = 30_000;
/** Where beginning again would do some of the work twice. */
const KEEP_LONG_MS = 60 * 60_000;

/**
 * Where a bulk action has got to. Its callers repeat one request until `hasMore` is false and carry no cursor, so
 * without this they could never get past a long stretch of tasks that do not match.
 */
export class Bookmark<Place = Position> {
  readonly #store: Store;
  readonly #key: string;

  readonly #keepMs: number;

  constructor(store: Store, request: unknown, isKeptLong = false) {
    this.#keepMs = isKeptLong ? KEEP_LONG_MS : KEEP_MS;
    this.#store = store;
    this.#key = store.keys.meta(`bookmark:${hash("sha256", JSON.stringify(request), "base64url")}`);
  }

  read(): Promise<Place | undefined> {
    return readJson(this.#store, "get", this.#key);
  }

  async write(position: Place | undefined): Promise<void> {
    if (position)
      await this.#store.redis.commandEvenIfFull(this.#key, "set", JSON.stringify(position), "PX", this.#keepMs);
    else await command(this.#store, "del", this.#key);
  }
}
