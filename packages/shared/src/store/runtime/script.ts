import { hash } from "node:crypto";
import type { Shard } from "@belfry/shared/model";
import { type Argument, type Code, type Effect, messageOf, type Program } from "@belfry/shared/platform";
import { readLua } from "../lua-files.ts";
import { type Bundle, bundle } from "./bundle.ts";
import { fenceBeside } from "./keys.ts";
import { leaveStore, type Store } from "./store.ts";

export interface ScriptOptions {
  /** Its answer is a promise to somebody, so it waits for the replicas. */
  acknowledges?: boolean;
  /** In place of those on the file's first line. */
  flags?: string;
  /** Lua in place of files, by their names. */
  modules?: Record<string, string>;
}

export interface Script extends Program, Bundle {
  onDisk(): Code & Bundle;
}

const EFFECTS: Record<string, Effect> = { "no-writes": "reads", "allow-oom": "writes" };

const withSha = (bundled: Bundle): Code & Bundle => ({ ...bundled, sha: hash("sha1", bundled.source) });

function lazily<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}

/** Kvrocks refuses flags. There the folder `disk` stands in for `redis` and for the module `server`. */
export function loadProgram(name: string, main: string, { acknowledges = false, modules, flags }: ScriptOptions = {}) {
  const onDisk = lazily(() => {
    const standIns = { server: readLua("server-on-disk"), ...modules };
    return withSha(bundle("local kvrocks, redis = redis", `redis = require("redis-on-disk") ${main}`, standIns));
  });
  return lazily((): Script => {
    flags ??= /^#!lua flags=(.*)/.exec(modules?.[name] ?? readLua(name))?.[1] ?? "";
    const inMemory = withSha(bundle(`#!lua${flags && ` flags=${flags}`}`, main, modules));
    return { ...inMemory, effect: EFFECTS[flags] ?? "adds", acknowledges, onDisk };
  });
}

export const loadForShards = (name: string, options?: ScriptOptions): (() => Script) =>
  loadProgram(name, `return require("run")(require("${name}"), require("shard").open)`, options);

/** The script's function gets the shard and the input. It has `attached` texts without the cost of JSON. */
export function shardScript<Input, Reply = void>(name: string, options?: ScriptOptions) {
  const load = loadForShards(name, options);
  return async (store: Store, shard: Shard, input: Input, attached: Argument[] = []): Promise<Reply> => {
    const args = [1, shard.queue, JSON.stringify(input ?? {}), 0, ...attached];
    return (await run(store, load(), [store.keys.prefixOf(shard.partition)], args))[0] as Reply;
  };
}

/** A script whose keys are those under `{meta}`, but for any that `keyOf` knows. */
export function metaScript<Input, Reply = void>(name: string, options?: ScriptOptions) {
  const main = `return require("run")(require("${name}"), function(meta) meta.key = require("keys") end)`;
  const load = loadProgram(name, main, options);
  return async (store: Store, input: Input, keyOf?: (name: string) => string | false): Promise<Reply> => {
    const keys = load().keyNames.map((keyName) => keyOf?.(keyName) || store.keys.meta(keyName));
    return (await run(store, load(), keys, [1, "", JSON.stringify(input ?? {}), 0]))[0] as Reply;
  };
}

type Swap = { old?: string; new: string; field?: string };

const runSwap = metaScript<Swap, boolean>("swap", { acknowledges: true });

/** A write that a full store takes too, and that waits for the replicas: see swap.lua. */
export const swap = (store: Store, key: string, change: Swap): Promise<boolean> => runSwap(store, change, () => key);

/** Lua cannot tell an empty list from an empty object. No reply has such an object. */
const emptyAsList = (_: string, value: unknown): unknown =>
  value instanceof Object && Object.keys(value).length === 0 ? [] : value;

function readReply([json, raw]: [Buffer, unknown?]): unknown {
  const text = String(json);
  const reply = JSON.parse(text, text.includes("{}") ? emptyAsList : undefined);
  return raw ? Object.assign(reply, { raw }) : reply;
}

/** Answers a reply for each call: see run.lua. An error names the file and line at which it happened. */
export async function run(store: Store, script: Script, keys: string[], args: Argument[]): Promise<unknown[]> {
  const { redis, clock } = store;
  try {
    const allKeys = [...keys, fenceBeside(keys[0] as string)];
    const replies = await redis.evaluate(script, allKeys, [clock.isTest ? clock.advancedKey : "", ...args]);
    return (replies as ([Buffer] | null)[]).map((reply) => (reply ? readReply(reply) : undefined));
  } catch (error) {
    const laterFormat = /^(?:ERR )?FENCED (\d+)/.exec(messageOf(error))?.[1];
    if (laterFormat) leaveStore(store, Number(laterFormat));
    const { origins } = redis.isOnDisk ? script.onDisk() : script;
    const locate = (place: string, line: string): string => origins[Number(line) - 1] ?? place;
    if (error instanceof Error) error.message = error.message.replace(/@?user_script:(\d+)/g, locate);
    throw error;
  }
}
