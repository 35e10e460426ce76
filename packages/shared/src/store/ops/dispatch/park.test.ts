import { useShard } from "@belfry/tests/shard";
import { draft, FUTURE, members, PAST, put } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { changeQueue, deleteQueue } from "../queues/change.ts";
import { countTasks } from "../reports/counts.ts";
import { cancelTasks, moveTasks } from "../tasks/change.ts";
import { createTasks } from "../tasks/create.ts";
import { readTimers } from "../upkeep/timers.ts";
import { claim } from "./claim.ts";
import { park, readLine, reminders } from "./park.ts";
import { start } from "./start.ts";

const { store, shard } = await useShard();

const configure = (settings, paused?) =>
  changeQueue(store, shard.queue, (queue) => ({ ...queue, settings, paused }), { creates: true });
const isReminded = async () =>
  (await readTimers(store, 0, 1000)).some(
    ({ name, atMs }) => name === `${shard.queue}:parked` && atMs < FUTURE.runAtMs,
  );

/** Tasks t0, t1, …, due in that order. */
async function claimed(specs) {
  await createTasks(
    store,
    shard,
    specs.map((spec, n) => draft(`t${n}`, { spec, tags: ["x"], when: { runAtMs: PAST.runAtMs + n } })),
  );
  return (await claim(store, shard)).refs;
}
const to = (url, more = {}) => ({ target: { url, ...more } });

test("a ref's host is its target's scheme, name and port, however they are written", async () => {
  await configure(to("https://own.test/hook"));
  const sameHosts = [
    [{}, { timeout: "1s" }, to("HTTPS://Own.test:443/other")],
    [to("http://a.test"), to("http://A.test:80/x?y"), to("http://a.test#z", { headers: { a: "b" } })],
    [to("https://a.test")],
    [to("http://a.test:8080")],
    [{ target: { topic: "a" } }, { target: { topic: "b" } }],
  ];
  const hosts = (await claimed(sameHosts.flat())).map(({ host }) => host);
  expect(hosts[0]).toBeUndefined();
  expect(hosts.map((host) => [...new Set(hosts)].indexOf(host))).toEqual(
    sameHosts.flatMap((specs, n) => specs.map(() => n)),
  );
});

test("a line gives its tasks in due order, to its own host alone, and leaves nothing behind", async () => {
  const refs = await claimed(range(6).map((n) => (n % 2 ? to("http://a.test") : {})));
  expect(await park(store, shard, refs.toReversed())).toEqual([]);
  expect(await countTasks(store, shard.queue)).toMatchObject({
    counts: { scheduled: 6, overdue: 6 },
    late: { slots: { tasks: 6 } },
  });
  expect((await reminders(store, shard)).map(({ id }) => id)).toEqual(["t0", "t1"]);
  async function take(host, count) {
    const { starts, hasLine } = await start(
      store,
      shard,
      await readLine(store, shard, { host, priority: 3 }, count),
      "token001",
      {
        lines: [{ host, priority: 3 }],
      },
    );
    return [starts.map(({ task }) => task.id).join(), hasLine[0] ?? false];
  }
  expect([await take(refs[1].host, 2), await take(refs[1].host, 2), await take("", 9)]).toEqual([
    ["t1,t3", true],
    ["t5", false],
    ["t0,t2,t4", false],
  ]);
  expect([await members(store, shard, "lines"), await reminders(store, shard), await isReminded()]).toEqual([
    [],
    [],
    false,
  ]);
});

test("whatever changes a parked task takes it out of its line, also after the queue's target has changed", async () => {
  await configure(to("http://a.test"));
  const refs = await claimed(range(5).map(() => to("http://a.test")));
  await park(store, shard, refs);
  await configure(to("http://b.test"));
  await cancelTasks(store, shard, [{ id: "t0" }]);
  await moveTasks(store, shard, [{ id: "t1", ...FUTURE }]);
  await put(store, shard, "t2", { replaces: true, when: FUTURE });
  await start(store, shard, [refs[3]], "token001");
  expect([await members(store, shard, "parked"), (await members(store, shard, "lines")).length]).toEqual([["t4"], 1]);
  await deleteQueue(store, shard.queue, true);
  expect([await members(store, shard, "parked"), await members(store, shard, "lines"), await isReminded()]).toEqual([
    [],
    [],
    false,
  ]);
});

test("a stale ref parks nothing, and joining opens no line", async () => {
  const refs = await claimed([{}, {}, to("http://a.test"), {}]);
  const stale = { ...refs[3], version: "outdated" };
  expect(await park(store, shard, [refs[0], stale])).toEqual([stale]);
  expect(await park(store, shard, refs.slice(0, 3), { onlyJoins: true })).toEqual([refs[2]]);
  expect(await members(store, shard, "parked")).toEqual(["t0", "t1"]);
});

test("reminders go through any number of lines, rest during a pause, and begin again after it", async () => {
  await createTasks(
    store,
    shard,
    range(70).map((n) => draft(`t${n}`, { spec: to(`http://h${n}.test`) })),
  );
  for (const _ of range(3)) await park(store, shard, (await claim(store, shard)).refs);
  const turns = [await reminders(store, shard), await reminders(store, shard)];
  expect([turns[0].length, new Set(turns.flat().map(({ id }) => id)).size]).toEqual([64, 70]);
  await configure({}, true);
  expect([await reminders(store, shard), await isReminded()]).toEqual([[], false]);
  await configure({});
  expect(await isReminded()).toBe(true);
});
