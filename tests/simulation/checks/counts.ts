// Once the faults have stopped, counts and lists agree with what the store holds, and each id is in one set.
import { fullId, groupOf, noticesOf, STATES } from "@belfry/shared/model";
import { shardScript } from "@belfry/shared/store";
import ONE_STATE from "../../faults/one-state.lua";
import { anyApi, mustCall } from "../workload/client.ts";
import { callInto } from "../world/process.ts";
import { until, world } from "../world/world.ts";
import { ENDS_WITHIN_MS } from "./ends.ts";
import { isUnfinished, keyOf } from "./ledger.ts";

const oneState = shardScript("one-state", { modules: { "one-state": ONE_STATE } });

async function listAll(name: string, queue: string, query = {}) {
  const items = [];
  for (let cursor; cursor !== null; ) {
    const { body } = await mustCall(name, {
      queue,
      query: { ...query, cursor, limit: String(world.random.pick([7, 1000])) },
    });
    items.push(...body.items);
    cursor = body.nextCursor;
  }
  return items;
}

/** Pairs of what the api says, and what the store's writes say. */
async function readBothWays({ name, groups }) {
  const entries = world.ledger.where((entry) => entry.name === name);
  const shown = (items) => items.map(({ id, group, state }) => `${keyOf(name, fullId(id, group))} ${state}`).sort();
  const stored = (isWanted) =>
    entries
      .filter(({ task }) => isWanted(task))
      .map(({ key, task }) => `${key} ${task.state}`)
      .sort();
  const { counts } = (await mustCall("getQueue", { queue: name })).body;
  const unfinishedIn = (group) => entries.filter((entry) => entry.group === group && isUnfinished(entry)).length;
  const [state, group] = [world.random.pick(STATES), world.random.pick([...groups.keys()])];
  const listedGroups = await listAll("listGroups", name);
  return {
    counts: [STATES.map((one) => counts[one]), STATES.map((one) => stored((task) => task.state === one).length)],
    "the list": [shown(await listAll("listTasks", name)), stored(() => true)],
    [`the list of ${state}`]: [
      shown(await listAll("listTasks", name, { state })),
      stored((task) => task.state === state),
    ],
    "the list of a tag": [
      shown(await listAll("listTasks", name, { tag: "t1" })),
      stored(({ tags }) => tags.includes("t1")),
    ],
    "the list of a group": [
      group ? shown(await listAll("listTasks", name, { group })) : [],
      stored(({ id }) => group && groupOf(id) === group),
    ],
    groups: [
      [...groups.keys()].map((one) => listedGroups.find((listed) => listed.group === one)?.unfinished ?? 0),
      [...groups.keys()].map(unfinishedIn),
    ],
  };
}

/** Only a reading during which nothing changed is judged. */
export async function expectCountsToAgree(queue): Promise<void> {
  async function compare(): Promise<boolean> {
    const fromMs = world.nowMs;
    const pairs = await readBothWays(queue);
    if (world.ledger.changedAtMs >= fromMs) return false;
    for (const [what, [said, stored]] of Object.entries(pairs))
      if (String(said) !== String(stored))
        world.fail("miscounted", `${what}: the api says ${said}, and the store has ${stored}`, queue.name);
    return true;
  }
  if (!(await until(compare, ENDS_WITHIN_MS))) world.fail("stranded", "its tasks never come to rest", queue.name);
}

export async function expectEachInOneSet({ name }): Promise<void> {
  const judge = (store) =>
    Promise.all(
      [name, noticesOf(name)].flatMap((one) => store.keys.shardsOf(one)).map((shard) => oneState(store, shard)),
    );
  let wrong = [];
  const isRead = async (api = anyApi()) =>
    (wrong = (await callInto(api, () => judge(api.store))).flatMap(([, some]) => some));
  if (!(await until(() => anyApi() && isRead().catch(() => false), 10_000)))
    world.fail("stuck", "no api reaches Redis");
  if (wrong.length > 0) world.fail("miscounted", String(wrong), name);
}
