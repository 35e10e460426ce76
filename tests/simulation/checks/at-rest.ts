// What must hold once the faults have stopped: everything due ends, counts agree with lists, and no key is left over.
import { fullId, groupOf, noticesOf, STATES } from "@belfry/shared/model";
import { shardScript } from "@belfry/shared/store";
import ONE_STATE from "../../faults/one-state.lua";
import { anyApi, mustCall } from "../workload/client.ts";
import { callInto } from "../world/process.ts";
import { until, world } from "../world/world.ts";
import { isUnfinished, keyOf } from "./ledger.ts";

const oneState = shardScript("one-state", { modules: { "one-state": ONE_STATE } });

/** Longer than a worker's line can be forgotten, and than the slowest rate needs for the largest backlog. */
const ENDS_WITHIN_MS = 150_000;

/** It is not due soon. Or it has a lease from before the clock went back, which lapses that much later. */
function waitsForTheClock({ task, attempt, life }): boolean {
  const { clock } = world.redis;
  const hasLease = task.state === "running" || task.blockedUntilMs;
  const leasedAtMs = task.state === "running" ? attempt.beganAtMs : life.bornAtMs - 10_000;
  return (
    (hasLease && clock.latestMs(leasedAtMs) > clock.nowMs + 10_000) || (!hasLease && task.dueAtMs > clock.nowMs + 2000)
  );
}

/** The tasks that have no reason to be unfinished. */
function owed() {
  const unfinished = world.ledger.where(isUnfinished);
  const holdsUp = (one, other) =>
    one.name === other.name &&
    (one.attempt || one.task.blockedUntilMs) &&
    ((one.group && one.group === other.group) ||
      (one.task.state === "running" && one.queue.settings.values.concurrency));
  const waiting = unfinished.filter(waitsForTheClock);
  return unfinished.filter((entry) => !waiting.some((one) => one === entry || holdsUp(one, entry)));
}

export async function expectDueToEnd(): Promise<void> {
  if (await until(() => owed().length === 0, ENDS_WITHIN_MS)) return;
  const [{ key, task }] = owed();
  if (process.env.SIM_DUMP)
    console.log(
      await world.redis.real.client.eval(
        `local o={} for _,k in ipairs(redis.call("KEYS","*")) do local t=redis.call("TYPE",k).ok if t=="zset" and not k:find("succ") then local r=redis.call("ZRANGE",k,0,20,"WITHSCORES") for i=2,#r,2 do r[i]=r[i]-ARGV[1] end o[#o+1]=k.." "..table.concat(r," ") elseif t=="hash" and not k:find("records") and not k:find("meta") then o[#o+1]=k.." "..table.concat(redis.call("HGETALL",k)," ") end end return o`,
        0,
        Math.floor(world.redis.clock.nowMs),
      ),
    );
  world.fail("stranded", `it is still ${task.state}, ${ENDS_WITHIN_MS / 1000} s after the last fault`, key);
}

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

const READ_KEYS = `local found = {}
for _, key in ipairs(redis.call("KEYS", "*")) do
  local type = redis.call("TYPE", key).ok
  local members = type == "hash" and redis.call("HKEYS", key) or type == "zset" and redis.call("ZRANGE", key, 0, -1) or { "" }
  for _, member in ipairs(redis.call("TTL", key) < 0 and members or {}) do found[#found + 1] = string.match(key, "}:(.*)") .. " " .. member end
end
return found`;

/** `mayStay` matches a key's name, a space and one of its members. Keys that expire are not looked at. */
export async function expectNoKeysBut(mayStay: RegExp): Promise<void> {
  let left = [];
  async function isClean(): Promise<boolean> {
    if (world.ledger.tasks.size > 0) left = [...world.ledger.tasks.keys()];
    else
      left = (await world.hold(() => world.redis.real.client.eval(READ_KEYS, 0))).filter((one) => !mayStay.test(one));
    return left.length === 0;
  }
  if (!(await until(isClean, ENDS_WITHIN_MS / 3)))
    world.fail("left-over", JSON.stringify(left.sort().slice(0, 8)), left[0]);
}
