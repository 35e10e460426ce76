import { limits } from "@belfry/shared/model";
import { metaScript, readJson, readList, type Store } from "../../runtime/index.ts";

const save = metaScript<object, boolean>("save-key", { acknowledges: true });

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
}

/** False when there are too many. */
export const saveApiKey = (store: Store, key: ApiKey): Promise<boolean> =>
  save(store, { id: key.id, document: JSON.stringify(key), maxKeys: limits.apiKeys });

/** False when there is no such key. */
export const removeApiKey = (store: Store, id: string): Promise<boolean> => save(store, { id: id.toWellFormed() });

export const readApiKey = (store: Store, id: string): Promise<ApiKey | undefined> =>
  readJson(store, "hget", store.keys.meta("access_keys"), id);

export async function listApiKeys(store: Store): Promise<ApiKey[]> {
  return (await readList(store, "hvals", store.keys.meta("access_keys"))).map((json) => JSON.parse(json));
}
