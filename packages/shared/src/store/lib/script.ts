import { hash } from "node:crypto";
import type { Shard } from "@belfry/shared/model";
import { type Argument, type Code, type Effect, messageOf, type Program } from "@belfry/shared/platform";
import { LRUCache } from "lru-cache";
import { bundleForDisk } from "../disk/on-disk.ts";
import { fenceBeside, fencedBy, leaveStore } from "../format/fence.ts";
import type { Store } from "../store.ts";
import { type Bundle, type BundleOptions, bundle } from "./bundle.ts";

/** The most tasks that one script handles, and about the most payload that it takes or hands back. */
export const SCRIPT_TASKS = 256;
export const SCRIPT_BYTES = 1024 * 1024;

type Lua = Code & Bundle;

export interface Script extends Program, Bundle {
  onDisk(): Lua;
}

const EFFECTS: Record<string, Effect> = { "no-writes": "reads", "allow-oom": "writes" };

const withSha = (bundled: Bundle): Lua => ({ ...bundled, sha: hash("sha1", bundled.source) });

function scriptOf(forRedis: Bundle, forDisk: () => Bundle, acknowledges: boolean): Script {
  let made: Lua | undefined;
  const onDisk = (): Lua => (made ??= withSha(forDisk()));
  return { ...withSha(forRedis), effect: EFFECTS[forRedis.flags] ?? "adds", acknowledges, onDisk };
}

export function loadScript(file: URL, options: BundleOptions & Pick<Program, "acknowledges">): Script {
  return scriptOf(bundle(file, options), () => bundleForDisk(file, options), options.acknowledges);
}

/** The module `shard` has the queue and `input`. `extra` is in `ARGV`, from its third item on. */
export function runOnShard<Reply>(
  store: Store,
  script: Script,
  shard: Shard,
  input: object,
  extra: Argument[] = [],
): Promise<Reply> {
  return run(store, script, store.keys.ofScript(shard, script), [shard.queue, JSON.stringify(input), ...extra]);
}

export function runOnMeta<Reply>(store: Store, script: Script, args: Argument[]): Promise<Reply> {
  return run(
    store,
    script,
    script.keyNames.map((name) => store.keys.meta(name)),
    args,
  );
}

const testScripts = new LRUCache<string, Script>({ max: 1000 });

/** The same script on a test store's clock. Other stores' scripts pay nothing for it. */
function onTestClock(script: Script, advancedKey: string): Script {
  let changed = testScripts.get(script.sha + advancedKey);
  if (!changed) {
    const read = `local advancedMs = tonumber(redis.call("GET", "${advancedKey}")) or 0`;
    const edit = (lua: Bundle): Bundle => ({ ...lua, source: lua.source.replace("local advancedMs = 0", read) });
    changed = scriptOf(edit(script), () => edit(script.onDisk()), script.acknowledges);
    testScripts.set(script.sha + advancedKey, changed);
  }
  return changed;
}

/** An error names the file and line at which it happened. */
export async function run<Reply>(store: Store, script: Script, keys: string[], args: Argument[]): Promise<Reply> {
  const { redis, clock } = store;
  try {
    const program = clock.isTest ? onTestClock(script, clock.advancedKey) : script;
    return (await redis.evaluate(program, [...keys, fenceBeside(keys[0] as string)], args)) as Reply;
  } catch (error) {
    const laterFormat = fencedBy(messageOf(error));
    if (laterFormat) leaveStore(store, laterFormat);
    const { origins } = redis.isOnDisk ? script.onDisk() : script;
    const locate = (place: string, line: string): string => origins[Number(line) - 1] ?? place;
    if (error instanceof Error) error.message = error.message.replace(/@?user_script:(\d+)/g, locate);
    throw error;
  }
}
