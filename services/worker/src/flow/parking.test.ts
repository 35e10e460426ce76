import { createLog, StoreFull } from "@belfry/shared/platform";
import { cancelTasks, claim, readLine, readTask, start } from "@belfry/shared/store";
import { members, openStore, PAST, put } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import fc from "fast-check";
import { afterAll, expect, inject, test, vi } from "vitest";
import { Lanes } from "./lanes.ts";
import { parkOnce } from "./parking.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());

const HANGS = { error: "no answer", durationMs: 30_000 };
const step = fc.record({
  action: fc.constantFrom("add", "add", "start", "start", "end", "park", "park", "parkIntoFullStore", "cancel"),
  host: fc.nat(1),
  count: fc.integer({ min: 1, max: 5 }),
});

let queues = 0;
const seen = new Set();

/** The model is the list of tasks that must still start. Each is in a lane, or in a line that the lanes know of. */
async function play(steps) {
  const shard = { queue: `q${queues++}`, partition: 0 };
  const lanes = new Lanes({ slots: 64, refsPerLane: 1000, refs: 1000 });
  const context = { store, log: createLog("tests", "silent") };
  const [waiting, running] = [new Set(), []];
  let added = 0;
  const actions = {
    async add({ host, count }) {
      for (const id of range(count).map((n) => `t${added + n}`)) {
        const spec = { target: { url: `http://h${host}.test` } };
        await put(store, shard, id, { spec, when: { runAtMs: PAST.runAtMs + added++ } });
        waiting.add(id);
      }
    },
    async start() {
      const batch = lanes.take();
      if (!batch) return;
      const { host, slots } = batch;
      const refs = batch.refs.length > 0 ? batch.refs : await readLine(store, shard, batch, slots);
      const { starts, hasLine } = await start(store, shard, refs, "token001", { lines: [batch], leaseMs: 3_600_000 });
      const begun = starts.flatMap(({ task }) => task?.id ?? []);
      for (const id of begun) expect(waiting.delete(id), `${id} starts once`).toBe(true);
      if (batch.refs.length === 0 && begun.length > 0) seen.add("started from a line");
      running.push(...begun.map(() => host));
      lanes.noteStart(batch);
      if (hasLine[0]) lanes.noteLine(shard, batch);
      lanes.free(shard.queue, slots - begun.length, host);
    },
    end({ count }) {
      for (const host of running.splice(0, count)) {
        lanes.noteEnd(shard.queue, host, HANGS);
        lanes.free(shard.queue, 1, host);
      }
    },
    park: () => parkOnce(context, lanes),
    async parkIntoFullStore() {
      const refusing = vi.spyOn(store.redis, "evaluate").mockRejectedValue(new StoreFull("OOM"));
      if (!(await parkOnce(context, lanes))) seen.add("refused");
      refusing.mockRestore();
    },
    async cancel({ count }) {
      const id = [...waiting].at(-count);
      if (!id) return;
      if ((await readTask(store, { ...shard, id })).waitsOn === "slots") seen.add("cancelled in a line");
      await cancelTasks(store, shard, [{ id }]);
      waiting.delete(id);
    },
  };
  async function act(one) {
    await actions[one.action](one);
    lanes.offer({ shard, refs: (await claim(store, shard)).refs });
    lanes.reviewAll();
  }
  for (const one of steps) await act(one);

  for (let round = 0; waiting.size > 0; round++) {
    expect(round, "no task is forgotten").toBeLessThan(200);
    for (const action of ["start", "end"]) await act({ action, count: 99 });
  }
  expect([await members(store, shard, "parked"), await members(store, shard, "lines")]).toEqual([[], []]);
}

test("under any order of events, each task that is parked or refused starts once, with no reminder", async () => {
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 60 }), play), { seed: 4, numRuns: 20 });
  expect([...seen].sort()).toEqual(["cancelled in a line", "refused", "started from a line"]);
});
