import { type Duration, durationMs, limits } from "@belfry/shared/model";
import { command, metaScript, readJson, readList, type Store } from "../../runtime/index.ts";

const save = metaScript<object, boolean>("save-key", { acknowledges: true });
const use = metaScript<object, { granted: number; leftMs: number }>("use-key");

/** Each includes those before it. */
export const ACCESS_LEVELS = ["read", "write", "manage"] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

export interface ApiKey {
  id: string;
  name: string;
  queues: string[];
  access: Access;
  createdAtMs: number;
  /** SHA-256, in hex. The secret itself is never stored. */
  secretHash: string;
  expiresAtMs?: number;
  quota?: { tasks?: number; queues?: number; rate?: { limit: number; per: Duration } };
}

/** False when there are too many, or when the key is no longer as it was `before`. */
export function saveApiKey(store: Store, key: ApiKey, before?: ApiKey): Promise<boolean> {
  const [document, ifDocument] = [JSON.stringify(key), before && JSON.stringify(before)];
  return save(store, { id: key.id, document, ifDocument, maxKeys: limits.apiKeys });
}

/** Notes a use. Answers how many of the `wanted` its rate grants, and how long its period still lasts. */
export function useApiKey(store: Store, { id, quota }: ApiKey, wanted = 0) {
  return use(store, { id, wanted, limit: quota?.rate?.limit ?? 0, perMs: durationMs(quota?.rate?.per ?? "0s") });
}

/** Undefined for each that was never used. */
export async function readLastUses(store: Store, ids: string[]): Promise<(number | undefined)[]> {
  if (ids.length === 0) return [];
  const uses = await command<(Buffer | null)[]>(store, "hmget", store.keys.meta("key_uses"), ...ids);
  return uses.map((text) => (text ? Number.parseInt(String(text), 10) : undefined));
}

/** False when there is no such key. */
export const removeApiKey = (store: Store, id: string): Promise<boolean> => save(store, { id: id.toWellFormed() });

export const readApiKey = (store: Store, id: string): Promise<ApiKey | undefined> =>
  readJson(store, "hget", store.keys.meta("access_keys"), id);

export async function listApiKeys(store: Store): Promise<ApiKey[]> {
  return (await readList(store, "hvals", store.keys.meta("access_keys"))).map((json) => JSON.parse(json));
}
