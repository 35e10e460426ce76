import { type Argument, chunks } from "@belfry/shared/platform";
import { command, metaScript, SCRIPT_BYTES, type Store } from "../runtime/index.ts";
import type { StoredKey } from "./inventory.ts";
import type { Hold } from "./marker.ts";

const readSorted = metaScript<{ count: number; after?: string[] }, { raw: Buffer[] }>("read-sorted");

const [FIRST_PAGE, LARGEST_PAGE] = [8, 512];
const ARGUMENTS_PER_WRITE = 2 * LARGEST_PAGE;

/** The arguments of a command that adds a page of a key's entries. */
type Pages = AsyncGenerator<Argument[]>;

async function* pagesOfSorted(from: Store, key: string): Pages {
  for (let after: Buffer[] | undefined = []; after; ) {
    const { raw } = await readSorted(from, { count: LARGEST_PAGE, after: after.map(String) }, () => key);
    const entries: Buffer[][] = chunks(raw, 2).map((memberAndScore) => memberAndScore.reverse());
    yield entries.flat();
    after = entries[LARGEST_PAGE - 1];
  }
}

/** Payloads may be large, so each page is as long as the last one's bytes allow. */
async function* pagesOfHash(from: Store, key: string): Pages {
  let [cursor, count] = ["0", FIRST_PAGE];
  do {
    const [next, page] = await command<[Buffer, Buffer[]]>(from, "hscan", key, cursor, "COUNT", count);
    // That field has the cursor of a scan through the groups, which means nothing to another server.
    const isCursor = (at: number): boolean => key.endsWith("/groups") && at % 2 === 1 && page[at - 1]?.length === 0;
    yield page.map((part, at) => (isCursor(at) ? "0" : part));
    const bytes = page.reduce((sum, part) => sum + part.length, 1);
    count = Math.min(LARGEST_PAGE, 4 * count, Math.ceil((count * SCRIPT_BYTES) / bytes));
    cursor = String(next);
  } while (cursor !== "0");
}

async function* whole(from: Store, key: string, name: string): Pages {
  yield [(await command(from, name, key)) ?? []].flat() as Buffer[];
}

const WAYS: Record<StoredKey["type"], { read(from: Store, key: string): Pages; write: string; argumentsEach: number }> =
  {
    zset: { read: pagesOfSorted, write: "zadd", argumentsEach: 2 },
    hash: { read: pagesOfHash, write: "hset", argumentsEach: 2 },
    set: { read: (from, key) => whole(from, key, "smembers"), write: "sadd", argumentsEach: 1 },
    string: { read: (from, key) => whole(from, key, "get"), write: "set", argumentsEach: 1 },
  };

/** Replaces whatever `to` has under that key. It tells `count` of the entries as they are written. */
export async function copyKey(
  from: Store,
  to: Hold,
  { key, type, expiresInMs }: StoredKey,
  count: (entries: number) => void,
): Promise<void> {
  const { read, write, argumentsEach } = WAYS[type];
  await to.write(key, "unlink");
  for await (const page of read(from, key)) {
    for (const some of chunks(page, ARGUMENTS_PER_WRITE)) await to.write(key, write, ...some);
    count(page.length / argumentsEach);
  }
  if (expiresInMs !== undefined) await to.write(key, "pexpire", expiresInMs);
}
