import { randomText } from "@belfry/shared/platform";
import { readFormat } from "../format/format.ts";
import { FORMAT, Keys, MOVED, type Store, UNFINISHED_COPY } from "../runtime/index.ts";
import { copyKey } from "./copy-key.ts";
import { areOneServer, fingerprintOf, isInUse, originOf, type StoredKey, takeInventory } from "./inventory.ts";
import { Hold, type Marker, type Moved, movedFrom, Overtaken } from "./marker.ts";

const KEYS_AT_ONCE = 8;

export interface CopyProgress {
  entries: number;
  ofEntries: number;
}

export type Copied =
  | { kind: "copied" | "same"; partitions: number; keys: number; entries: number; keptEntries: number }
  | { kind: "refused"; reason: CopyRefusal };

export type CopyRefusal =
  | "no-source"
  | "source-unfinished"
  | "source-too-new"
  | "source-moved"
  | "source-in-use"
  | "same-server"
  | "other-data"
  | "overtaken"
  | "differs";

const refused = (reason: CopyRefusal): Copied => ({ kind: "refused", reason });
const entriesIn = (keys: StoredKey[]): number => keys.reduce((sum, { entries }) => sum + entries, 0);

/** Works on a few at a time. After a failure it begins no more, and waits for those that it has begun. */
async function inParallel(keys: StoredKey[], work: (key: StoredKey) => Promise<unknown>): Promise<void> {
  const left = keys.toReversed();
  async function goOn(): Promise<void> {
    try {
      for (let key = left.pop(); key; key = left.pop()) await work(key);
    } finally {
      left.length = 0;
    }
  }
  const failure = (await Promise.allSettled(Array.from({ length: KEYS_AT_ONCE }, goOn))).find(
    (one) => one.status === "rejected",
  );
  if (failure) throw failure.reason;
}

/** Makes the destination have these keys and no others. It keeps those that have the right size, and answers their entries. */
async function copyKeys(
  from: Store,
  hold: Hold,
  { wanted, present }: Record<"wanted" | "present", StoredKey[]>,
  report: (progress: CopyProgress) => void,
): Promise<number> {
  const names = new Set(wanted.map(({ key }) => key));
  await inParallel(
    present.filter(({ key }) => !names.has(key)),
    ({ key }) => hold.write(key, "unlink"),
  );
  const sizes = new Map(present.map(({ key, entries }) => [key, entries]));
  const missing = wanted.filter(({ key, entries, expiresInMs }) => expiresInMs || sizes.get(key) !== entries);
  const keptEntries = entriesIn(wanted) - entriesIn(missing);
  const progress = { entries: keptEntries, ofEntries: entriesIn(wanted) };
  await inParallel(missing, (stored) =>
    copyKey(from, hold, stored, (entries) => {
      progress.entries += entries;
      report(progress);
    }),
  );
  return keptEntries;
}

/**
 * Copies a stopped installation's namespace, and then closes the source. After an interruption it keeps the keys that are
 * whole, unless the source has been used since.
 */
export async function copyStore(from: Store, to: Store, report: (progress: CopyProgress) => void): Promise<Copied> {
  const atSource: Moved | undefined = await readFormat(from);
  const hasMoved = atSource?.version === MOVED;
  const format = hasMoved ? atSource.was : atSource;
  if (!format) return refused("no-source");
  if (format.version > FORMAT)
    return refused(format.version === UNFINISHED_COPY ? "source-unfinished" : "source-too-new");
  const { partitions } = format;
  from.keys = to.keys = new Keys(from.keys.namespace, partitions);
  if (await areOneServer(from, to)) return refused("same-server");
  if (await isInUse(from)) return refused("source-in-use");

  const [wanted, present, found] = await Promise.all([takeInventory(from), takeInventory(to), readFormat(to)]);
  const [origin, fingerprint] = await Promise.all([originOf(from), fingerprintOf(from, wanted)]);
  const done = { kind: "copied", partitions, keys: wanted.length, entries: entriesIn(wanted) } as const;
  const earlier = found?.version === UNFINISHED_COPY ? (found as Marker) : undefined;
  const isEmpty = present.length === 0 && (!found || found.version === MOVED);
  const source = new Hold(from, atSource);

  try {
    if (!isEmpty && earlier?.origin !== origin) {
      const isOpen = found !== undefined && found.version <= FORMAT;
      const isSame = isOpen && (await originOf(to)) === origin && (await fingerprintOf(to, present)) === fingerprint;
      if (!isSame) return refused("other-data");
      await source.replaceWith(movedFrom(from, format));
      return { ...done, kind: "same", keptEntries: done.entries };
    }
    // A second copy would deliver beside the first.
    const copyId = earlier?.copyId ?? randomText(16);
    if (hasMoved && atSource.copyId !== copyId) return refused("source-moved");
    const [hold, isResumed] = [new Hold(to, found), earlier?.fingerprint === fingerprint];
    if (!isResumed) {
      await hold.mark({ partitions, origin, copyId, fingerprint: "" });
      await copyKeys(from, hold, { wanted: [], present }, report);
    }
    await hold.mark({ partitions, origin, copyId, fingerprint });
    const keptEntries = await copyKeys(from, hold, { wanted, present: isResumed ? present : [] }, report);
    // Closed before the last look at it, so that no service can start in between.
    await source.replaceWith(movedFrom(from, format, copyId));
    const [ofSource, ofCopy] = await Promise.all(
      [from, to].map(async (one) => fingerprintOf(one, await takeInventory(one))),
    );
    if (ofSource !== fingerprint || ofCopy !== fingerprint) {
      await source.replaceWith(format);
      return refused(ofSource === fingerprint ? "differs" : "source-in-use");
    }
    await hold.replaceWith(format);
    return { ...done, keptEntries };
  } catch (error) {
    if (error instanceof Overtaken) return refused("overtaken");
    throw error;
  }
}
