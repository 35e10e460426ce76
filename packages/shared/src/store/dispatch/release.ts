import type { Shard } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./release.lua", import.meta.url), { acknowledges: false });

export async function releaseClaims(store: Store, shard: Shard): Promise<void> {
  await runOnShard(store, script, shard, {});
}
