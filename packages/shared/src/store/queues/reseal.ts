import { loadScript, runOnMeta } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { openDocument, queueNames, readDocuments } from "./document.ts";

const script = loadScript(new URL("./reseal.lua", import.meta.url), { acknowledges: false });

const QUEUES_AT_ONCE = 200;

async function* allDocuments(store: Store): AsyncGenerator<{ name: string; stored: string }[]> {
  for (let names = await queueNames(store, undefined, QUEUES_AT_ONCE); names.length > 0; ) {
    const texts = await readDocuments(store, names);
    yield names.flatMap((name, index) => (texts[index] ? { name, stored: texts[index] } : []));
    names = await queueNames(store, names.at(-1), QUEUES_AT_ONCE);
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
