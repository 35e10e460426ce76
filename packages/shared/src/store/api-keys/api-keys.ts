import { limits } from "@belfry/shared/model";
import { loadScript, runOnMeta } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./save-key.lua", import.meta.url), { acknowledges: true });
const readScript = loadScript(new URL("./read-keys.lua", import.meta.url), { acknowledges: false });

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
export async function saveApiKey(store: Store, key: ApiKey): Promise<boolean> {
  return (await runOnMeta(store, script, [key.id, JSON.stringify(key), limits.apiKeys])) === 1;
}

/** False when there is no such key. */
export async function removeApiKey(store: Store, id: string): Promise<boolean> {
  return (await runOnMeta(store, script, [id, "", 0])) === 1;
}

export async function readApiKey(store: Store, id: string): Promise<ApiKey | undefined> {
  return (await readKeys(store, [id]))[0];
}

export const listApiKeys = (store: Store): Promise<ApiKey[]> => readKeys(store, []);

async function readKeys(store: Store, ids: [string] | []): Promise<ApiKey[]> {
  return (await runOnMeta<Buffer[]>(store, readScript, ids)).map((json) => JSON.parse(String(json)));
}
