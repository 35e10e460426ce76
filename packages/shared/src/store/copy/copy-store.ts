import { hash } from "node:crypto";
import { randomText, sleep } from "@belfry/shared/platform";
import { readFormat } from "../format/format.ts";
import { FORMAT, UNFINISHED_COPY } from "../format/version.ts";
import { Keys } from "../lib/keys.ts";
import type { Store } from "../store.ts";
import { copyKey } from "./copy-key.ts";
import { fingerprintOf, type StoredKey, signsOfLife, takeInventory } from "./inventory.ts";
import { Hold, type Marker, Overtaken } from "./marker.ts";

/** Longer than any running process goes without a sign of life. */
const LISTEN_FOR_MS = 2500;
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
  | "source-in-use"
  | "same-server"
  | "other-data"
  | "overtaken"
  | "differs";

const refused = (reason: CopyRefusal): Copied => ({ kind: "refused", reason });
const entriesIn = (keys: StoredKey[]): number => keys.reduce((sum, { entries }) => sum + entries, 0);

/** Two addresses may lead to one server. */
async function areOneServer(from: Store, to: Store): Promise<boolean> {
  const key = to.keys.meta(`#${randomText(16)}`);
  await to.redis.commandEvenIfFull(key, "set", "", "PX", 60_000);
  const isSeen = await from.redis.command(key, "exists", key);
  await to.redis.command(key, "del", key);
  return isSeen === 1;
}

async function originOf({ redis, keys }: Store): Promise<string> {
  const key = keys.meta("token_key");
  return hash("sha256", String(await redis.command(key, "get", key)));
}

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

async function isInUse(store: Store): Promise<boolean> {
  const signs = await signsOfLife(store);
  await sleep(LISTEN_FOR_MS);
  return signs !== (await signsOfLife(store));
}

/**
 * Copies a stopped installation's namespace, and only reads the source. After an interruption it keeps the keys that are
 * whole, unless the source has been used since.
 */
export async function copyStore(from: Store, to: Store, report: (progress: CopyProgress) => void): Promise<Copied> {
  const format = await readFormat(from);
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
  if ((found || present.length > 0) && earlier?.origin !== origin) {
    const isThisStore =
      !earlier && (await originOf(to)) === origin && (await fingerprintOf(to, present)) === fingerprint;
    return isThisStore ? { ...done, kind: "same", keptEntries: done.entries } : refused("other-data");
  }

  try {
    const [hold, isResumed] = [new Hold(to, found), earlier?.fingerprint === fingerprint];
    if (!isResumed) {
      await hold.mark({ partitions, origin, fingerprint: "" });
      await copyKeys(from, hold, { wanted: [], present }, report);
    }
    await hold.mark({ partitions, origin, fingerprint });
    const keptEntries = await copyKeys(from, hold, { wanted, present: isResumed ? present : [] }, report);
    const [source, copy] = await Promise.all(
      [from, to].map(async (one) => fingerprintOf(one, await takeInventory(one))),
    );
    if (source !== fingerprint) return refused("source-in-use");
    if (copy !== fingerprint) return refused("differs");
    await hold.replaceWith(format);
    return { ...done, keptEntries };
  } catch (error) {
    if (error instanceof Overtaken) return refused("overtaken");
    throw error;
  }
}
