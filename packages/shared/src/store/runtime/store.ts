import { type Argument, type RedisConnection, StoreUnavailable } from "@belfry/shared/platform";
import type { Keyring } from "../secrets/keyring.ts";
import type { StoreClock } from "./clock.ts";
import type { Keys } from "./keys.ts";
import { wrongFormat } from "./version.ts";

export interface Store {
  redis: RedisConnection;
  keys: Keys;
  clock: StoreClock;
  /** Its format's version. It is an older one only while this process stands by. */
  format: number;
  /** How often it has been seen to lose writes. Whatever was read before is then in doubt. */
  losses: number;
  /** Signs the tokens of open attempts. */
  tokenKey: string;
  keyring: Keyring;
  /** Aborts, with a SetupError, once this process has met a queue that its keys cannot open. */
  lockedOut: AbortController;
  /** Aborts, with a SetupError, once the store has changed to another format. The connection is then closed. */
  leftBehind: AbortController;
  /** Whether everything is paused, as last read. */
  isPaused: boolean;
}

/** Runs a command on one key. */
export function command<Reply>({ redis }: Store, name: string, key: string, ...args: Argument[]): Promise<Reply> {
  return redis.command(key, name, key, ...args) as Promise<Reply>;
}

/** The same, for one that answers a list of texts. */
export async function readList(store: Store, name: string, key: string, ...args: Argument[]): Promise<string[]> {
  return (await command<Buffer[]>(store, name, key, ...args)).map(String);
}

/** The same, for one that answers JSON or nothing. */
export async function readJson<Value>(store: Store, name: string, key: string, ...args: Argument[]) {
  const stored = await command<Buffer | null>(store, name, key, ...args);
  return stored ? (JSON.parse(String(stored)) as Value) : undefined;
}

/** Ends this process's use of a store that has changed its format. Every call from now on fails, as this one does. */
export function leaveStore({ redis, leftBehind }: Store, version: number): never {
  const reason = wrongFormat(version);
  leftBehind.abort(reason);
  redis.close();
  throw new StoreUnavailable(reason.message);
}
