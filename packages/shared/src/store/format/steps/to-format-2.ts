import { loadScript, run, runOnMeta } from "../../lib/script.ts";
import type { Store } from "../../store.ts";

const moveScript = loadScript(new URL("./move-key.lua", import.meta.url), { acknowledges: true });
const pauseScript = loadScript(new URL("./pause-all.lua", import.meta.url), { acknowledges: true });

/**
 * It rewrites no task. Release 0.1.0 reads no fence, so this moves the three keys that its scripts read before they
 * write. They then fail on the type of what is left there, which is also how 0.2.0 knows to use the new names.
 */
export async function toFormat2(store: Store): Promise<void> {
  const { keys } = store;
  const moves = [
    ...keys.partitions.map((id) => [keys.ofPartition(id, "settings"), keys.ofPartition(id, "queue_settings")]),
    [keys.meta("last_version"), keys.meta("last_queue_version")],
    [keys.meta("api_keys"), keys.meta("scoped_keys")],
  ];
  await Promise.all(moves.map((oldAndNew) => run(store, moveScript, oldAndNew, [])));
  await runOnMeta(store, pauseScript, []);
}
