import { readSettings } from "@belfry/cli/settings/settings";
import { fullId } from "@belfry/shared/model";
import { createTasks, SCRIPT_TASKS } from "@belfry/shared/store";
import { draft, openStore } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { inAYear, PAYLOAD } from "./loads.ts";
import { idOf } from "./receiver.ts";

/** So that the forecast of a day has some. */
const HALF_A_DAY_MS = 43_200_000;
const SCRIPTS_AT_ONCE = 4;
/** Beyond any number that the receiver expects. */
const FIRST_NUMBER = 10 ** 12;

/**
 * Stores waiting tasks by the api's own script, in full batches and with no api, which takes half as long. Answers how
 * many went in a second.
 */
export async function fill({ env }, queue: string, count: number, groupOf?: (n: number) => string) {
  const store = await openStore(env.BELFRY_REDIS_URL, {
    namespace: env.BELFRY_NAMESPACE,
    partitions: 64,
    secretsKeys: readSettings(env).secretsKeys,
  });
  const [batches, payload, beganAtMs] = [range(64).map(() => []), JSON.stringify(PAYLOAD), performance.now()];
  const send = (partition) => {
    const tasks = batches[partition].splice(0);
    return tasks.length > 0 && until(() => createTasks(store, { queue, partition }, tasks));
  };
  let next = 0;
  async function draw() {
    while (next < count) {
      const id = fullId(idOf(FIRST_NUMBER + next), groupOf?.(next));
      const { partition } = store.keys.shardOf(queue, id);
      const task = draft(id, { when: { runAtMs: inAYear(next) - HALF_A_DAY_MS }, payload, wantsTask: false });
      if (++next % 2_000_000 === 0)
        console.error(`${next / 1e6} million after ${Math.round((performance.now() - beganAtMs) / 1000)} s`);
      if (batches[partition].push(task) === SCRIPT_TASKS) await send(partition);
    }
  }
  await Promise.all(range(SCRIPTS_AT_ONCE).map(draw));
  for (const partition of range(64)) await send(partition);
  store.redis.close();
  return (1000 * count) / (performance.now() - beganAtMs);
}

export const FILLED_ID = idOf(FIRST_NUMBER + 7);
