import { randomText } from "@belfry/shared/platform";
import type { Format } from "../format/format.ts";
import { command, MOVED, type Store, swap, UNFINISHED_COPY } from "../runtime/index.ts";

/** What stands in place of the destination's format until a copy is whole. No release starts on its version. */
export interface Marker extends Format {
  /** Tells one installation from another. */
  origin: string;
  /** Of the source whose keys stand beside it, or empty. */
  fingerprint: string;
  /** The same through all the runs that this copy takes. */
  copyId: string;
}

/** What stands in place of the format of a store that has moved. No release starts on its version either. */
export interface Moved extends Format {
  /** Absent where the server never had the store. */
  was?: Format;
  /** Of the one copy that may still be finished. */
  copyId?: string;
}

export const movedFrom = ({ keys }: Store, was: Format | undefined, copyId?: string): Moved => ({
  version: MOVED,
  partitions: keys.partitions.length,
  was,
  copyId,
});

/** Another copy, or a Belfry, has taken the server. */
export class Overtaken extends Error {}

/** One copy's hold on a server. Each step throws Overtaken once that is lost. */
export class Hold {
  readonly #store: Store;
  #text: string;

  /** `found` is its format, or an earlier copy's marker. */
  constructor(store: Store, found: Format | undefined) {
    this.#store = store;
    this.#text = found ? JSON.stringify(found) : "";
  }

  mark(marker: Omit<Marker, "version">): Promise<void> {
    return this.replaceWith({ ...marker, version: UNFINISHED_COPY, nonce: randomText(16) });
  }

  async replaceWith(format: object | undefined): Promise<void> {
    const text = format ? JSON.stringify(format) : "";
    if (!(await swap(this.#store, this.#store.keys.meta("format"), { old: this.#text, new: text })))
      throw new Overtaken();
    this.#text = text;
  }

  /** Runs a command on one of the destination's keys. */
  async write(key: string, name: string, ...args: (string | number | Buffer)[]): Promise<void> {
    if (String(await command(this.#store, "get", this.#store.keys.meta("format"))) !== this.#text)
      throw new Overtaken();
    await command(this.#store, name, key, ...args);
  }
}
