import { limits } from "@belfry/shared/model";
import { loadScript, runOnMeta } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./save-key.lua", import.meta.url), { acknowledges: true });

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

export async function readApiKey({ redis, keys }: Store, id: string): Promise<ApiKey | undefined> {
  const key = keys.meta("scoped_keys");
  const stored = await redis.command(key, "hget", key, id);
  return stored ? JSON.parse(String(stored)) : undefined;
}

export async function listApiKeys({ redis, keys }: Store): Promise<ApiKey[]> {
  const key = keys.meta("scoped_keys");
  return ((await redis.command(key, "hvals", key)) as Buffer[]).map((json) => JSON.parse(String(json)));
}
