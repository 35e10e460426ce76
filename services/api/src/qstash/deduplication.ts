// A message's id comes from its key of deduplication and the ten minutes in which it came. So a repeat within ten minutes
// finds it under the id of its own stretch, or of the one before.
import { hash } from "node:crypto";
import { fullId, MINUTE_MS, ownId } from "@belfry/shared/model";
import { readRecords, type Store } from "@belfry/shared/store";
import type { Content } from "./content.ts";
import type { Options } from "./options.ts";
import { QUEUE } from "./route.ts";

const WINDOW_MS = 10 * MINUTE_MS;

export function readKey(options: Options, destination: string, { fields }: Content): string | undefined {
  const [id, isByContent] = [
    options.text("upstash-deduplication-id"),
    options.flag("upstash-content-based-deduplication"),
  ];
  if (id || !isByContent) return id && `id ${id}`;
  const { target, contentType, body, bodyBase64 } = fields;
  return hash(
    "sha256",
    JSON.stringify([destination, Object.entries(target.headers).sort(), contentType, body, bodyBase64]),
  );
}

/** The id of the message that has this key, or else the one for a new message. */
export async function idForKey(
  store: Store,
  key: string,
  group: string | undefined,
): Promise<{ id: string; isRepeat: boolean }> {
  const nowMs = store.clock.nowMs();
  const ids = [0, -1, 1].map(
    (step) => `msg_${hash("sha256", `${Math.floor(nowMs / WINDOW_MS) + step} ${group} ${key}`).slice(0, 32)}`,
  );
  // The next stretch may have begun at another api.
  const tasks = await readRecords(
    store,
    ids.map((id) => ({ queue: QUEUE, id: fullId(id, group) })),
  );
  const first = tasks.find((task) => task && task.createdAtMs > nowMs - WINDOW_MS);
  return { id: first ? ownId(first.id) : (ids[0] as string), isRepeat: first !== undefined };
}
