import { hash } from "node:crypto";
import { chunks, randomText, sleep } from "@belfry/shared/platform";
import { readReports } from "../ops/reports/members.ts";
import { keyOnEachNode } from "../ops/reports/server-info.ts";
import { command, readList, type Store } from "../runtime/index.ts";

/** Longer than any running process goes without a sign of life. */
const LISTEN_FOR_MS = 2500;
const KEYS_PER_SCAN = 1000;
const KEYS_AT_ONCE = 128;
const SIZE_COMMANDS = { hash: "hlen", set: "scard", zset: "zcard", string: "exists" };

export interface StoredKey {
  key: string;
  type: keyof typeof SIZE_COMMANDS;
  /** A string has one. */
  entries: number;
  /** Only what merely informs has one, such as the dashboard's counts by the minute. */
  expiresInMs?: number;
}

/** The namespace's keys as scripts know them. Those with a # are parts of others, on Kvrocks. */
async function keysOf(store: Store): Promise<string[]> {
  const found = new Set<string>();
  for (const onNode of keyOnEachNode(store)) {
    let cursor = "0";
    do {
      const args = [cursor, "MATCH", store.keys.pattern, "COUNT", KEYS_PER_SCAN];
      const [next, keys] = (await store.redis.command(onNode, "scan", ...args)) as [Buffer, Buffer[]];
      for (const key of keys) if (!key.includes("#")) found.add(String(key));
      cursor = String(next);
    } while (cursor !== "0");
  }
  found.delete(store.keys.meta("format"));
  return [...found].sort();
}

async function describe(store: Store, key: string): Promise<StoredKey[]> {
  const type = String(await command(store, "type", key)) as StoredKey["type"] | "none";
  if (type === "none") return [];
  if (!SIZE_COMMANDS[type])
    throw new Error(`${key} is a ${type}, which Belfry does not store. Move it out of the namespace.`);
  const [entries = 0, leftMs = 0] = await Promise.all(
    [SIZE_COMMANDS[type], "pttl"].map((name) => command<number>(store, name, key)),
  );
  return [{ key, type, entries, expiresInMs: leftMs === -1 ? undefined : Math.max(1, leftMs) }];
}

/** Every key of the namespace but its format, by name. It grows with the queues, and not with their tasks. */
export async function takeInventory(store: Store): Promise<StoredKey[]> {
  const all: StoredKey[] = [];
  for (const some of chunks(await keysOf(store), KEYS_AT_ONCE))
    all.push(...(await Promise.all(some.map((key) => describe(store, key)))).flat());
  return all;
}

/** What every running process changes each second. */
async function signsOfLife(store: Store): Promise<string> {
  const lastPulse = await readList(store, "zrange", store.keys.meta("pulses"), 0, 0, "REV", "WITHSCORES");
  return [...lastPulse, ...(await readReports(store))].sort().join();
}

export async function isInUse(store: Store): Promise<boolean> {
  const signs = await signsOfLife(store);
  await sleep(LISTEN_FOR_MS);
  return signs !== (await signsOfLife(store));
}

/** Two addresses may lead to one server. It writes only to `other`. */
export async function areOneServer(one: Store, other: Store): Promise<boolean> {
  const key = other.keys.meta(`#${randomText(16)}`);
  await other.redis.commandEvenIfFull(key, "set", "", "PX", 60_000);
  const isSeen = await command(one, "exists", key);
  await command(other, "del", key);
  return isSeen === 1;
}

/** The same for a store and its copies, for good. */
export async function originOf(store: Store): Promise<string> {
  return hash("sha256", String(await command(store, "get", store.keys.meta("token_key"))));
}

/** The same for a store and its copy, until either is used. */
export async function fingerprintOf(store: Store, inventory: StoredKey[]): Promise<string> {
  let digest = hash("sha256", await signsOfLife(store));
  for (const { key, entries, expiresInMs } of inventory)
    if (expiresInMs === undefined) digest = hash("sha256", `${digest} ${key} ${entries}`);
  return digest;
}
