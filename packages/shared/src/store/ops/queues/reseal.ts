import { type Store, swap } from "../../runtime/index.ts";
import { allQueueNames, openDocument, readDocuments } from "./document.ts";

async function* allDocuments(store: Store): AsyncGenerator<{ name: string; stored: string }[]> {
  for await (const names of allQueueNames(store)) {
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
        // Its version stays, since its content does.
        const change = { field: name, old: stored, new: `${version} ${store.keyring.seal(name, json)}` };
        if (!isCurrent) await swap(store, store.keys.meta("queues"), change);
      }),
    );
  }
  return count;
}
