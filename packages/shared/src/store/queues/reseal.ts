import { loadScript, runOnMeta } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { allQueueNames, openDocument, readDocuments } from "./document.ts";

const script = loadScript(new URL("./reseal.lua", import.meta.url), { acknowledges: false });

const QUEUES_AT_ONCE = 200;

async function* allDocuments(store: Store): AsyncGenerator<{ name: string; stored: string }[]> {
  for await (const names of allQueueNames(store, QUEUES_AT_ONCE)) {
    const texts = await readDocuments(store, names);
    yield names.flatMap((name, index) => (texts[index] ? { name, stored: texts[index] } : []));
  }
}

/** Stores every queue under this process's first key, and answers how many were not. It changes none unless it can open all. */
export async function resealQueues(store: Store): Promise<number> {
  let count = 0;
  for await (const some of allDocuments(store))
    count += some.filter(({ name, stored }) => !openDocument(store, name, stored).isCurrent).length;
  if (count === 0) return 0;

  for await (const some of allDocuments(store)) {
    await Promise.all(
      some.map(async ({ name, stored }) => {
        const { version, json, isCurrent } = openDocument(store, name, stored);
        if (!isCurrent) await runOnMeta(store, script, [name, stored, `${version} ${store.keyring.seal(name, json)}`]);
      }),
    );
  }
  return count;
}
