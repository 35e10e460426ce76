import { setTimeout as pause } from "node:timers/promises";
import { useBelfry } from "@belfry/tests/fixture";
import { range } from "@belfry/tests/until";
import { describe, expect, test } from "vitest";

const JUMPING_CLOCK = `--import=${new URL("../faults/jumping-clock.js", import.meta.url).href}`;

describe.each([
  ["is right", {}],
  ["jumps by minutes, both ways", { NODE_OPTIONS: JUMPING_CLOCK }],
])("on a host whose clock %s", (_, settings) => {
  const belfry = useBelfry("standalone", settings);

  /** Makes tasks, and calls `change` for each within its last 100 ms. */
  async function aimAtTheLastMoment(queue, count, apartMs, change) {
    const fromMs = Date.now() + 1000;
    const tasks = range(count).map((n) => ({ id: `t${n}`, runAt: fromMs + n * apartMs, payload: "old" }));
    await queue.createAll(tasks);
    return Promise.all(
      tasks.map(async (task, n) => {
        await pause(task.runAt - ((n * 37) % 100) - Date.now());
        return { ...task, status: (await change(task.id)).status, answeredAtMs: Date.now() };
      }),
    );
  }

  test("a task is started ahead, and its request is never early", async () => {
    let wasSeenAhead = false;
    // A busy machine may answer no read within a task's last moment.
    for (const untilMs = Date.now() + 120_000; !wasSeenAhead && Date.now() < untilMs; ) {
      const queue = await belfry.queue();
      const seen = await aimAtTheLastMoment(queue, 50, 40, async (id) => ({
        status: (await queue.get(id)).body.state,
      }));
      await queue.counted({ succeeded: 50 });
      expect(queue.target.deliveries.filter(({ latenessMs }) => latenessMs < 0)).toEqual([]);
      expect((await queue.list()).filter(({ history, runAt }) => history[0].startedAt < runAt)).toEqual([]);
      wasSeenAhead = seen.some(({ status, answeredAtMs, runAt }) => status === "running" && answeredAtMs < runAt);
    }
    expect(wasSeenAhead).toBe(true);
  });

  test.each([
    ["cancel", (queue, id) => queue.cancel(id)],
    ["move", (queue, id) => queue.move(id, { delay: "1h" })],
  ])("a %s in the last moment either holds or is a 409", async (_, change) => {
    const queue = await belfry.queue();
    const tasks = await aimAtTheLastMoment(queue, 200, 10, (id) => change(queue, id));
    const refused = tasks.filter(({ status }) => status !== 200);
    await queue.counted({ succeeded: refused.length, running: 0 });
    expect(new Set(tasks.map(({ status }) => status))).toEqual(new Set([200, 409]));
    expect(queue.target.deliveries.map(({ id }) => id).sort()).toEqual(refused.map(({ id }) => id).sort());
  });

  test.each([1, 2])(
    "a replacement in the last moment, in %i copies, is answered only when a held request is due",
    async (copies) => {
      const queue = await belfry.queue();
      const replacement = { runAt: Date.now(), payload: "new" };
      const tasks = await aimAtTheLastMoment(queue, 200, 10, (id) =>
        Promise.race(range(copies).map(() => queue.put(id, replacement))),
      );
      await queue.counted({ succeeded: 200 });
      const ranOld = new Set(queue.target.deliveries.filter(({ body }) => body === '"old"').map(({ id }) => id));
      expect(ranOld.size).toBeGreaterThan(0);
      expect(tasks.filter(({ id, answeredAtMs, runAt }) => ranOld.has(id) && answeredAtMs < runAt)).toEqual([]);
    },
  );

  test("no task that is due after the answer to a pause is delivered", async () => {
    for (const _ of range(3)) {
      const queue = await belfry.queue();
      const fromMs = Date.now() + 500;
      await queue.createAll(range(1000).map((n) => ({ runAt: fromMs + 2 * n })));
      await queue.target.received(20);
      await queue.send("POST", "/pause");
      const answeredAtMs = Date.now();
      await queue.counted({ running: 0 });
      expect(queue.target.deliveries.filter(({ atMs, latenessMs }) => atMs - latenessMs > answeredAtMs)).toEqual([]);
    }
  });
});
