import { expect, onTestFinished, test, vi } from "vitest";
import { coalesce } from "./coalesce.ts";

test("a batch that throws at once fails its own calls, and no other batch's", async () => {
  const double = coalesce({
    keyOf: (group) => group,
    maxItems: 10,
    run(group, items) {
      if (group === "broken") throw new Error("thrown at once");
      return Promise.resolve(items.map((item) => 2 * item));
    },
  });
  const settled = await Promise.allSettled([double("broken", 1), double("sound", 2), double("broken", 3)]);
  expect(settled.map(({ value, reason }) => value ?? reason.message)).toEqual(["thrown at once", 4, "thrown at once"]);
});

function recorder(more = {}) {
  const batches = [];
  const run = async (_, items) => batches.push(items) && items;
  const join = coalesce({ keyOf: () => "", maxItems: 10, run, ...more });
  return { batches, add: (item) => join("", item) };
}

test("calls leave together when the first of their waits is over, or when there are enough", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { batches, add } = recorder({ linger: { msOf: (ms) => ms, untilItems: 4 } });
  for (const ms of [100, 20, 50]) void add(ms);
  await vi.advanceTimersByTimeAsync(19);
  expect(batches).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  for (const some of [[100, 0], [70, 70, 70, 70], [30]]) {
    for (const ms of some) void add(ms);
    await vi.advanceTimersByTimeAsync(1);
  }
  expect(batches.map(String)).toEqual(["100,20,50", "100,0", "70,70,70,70"]);
  await vi.advanceTimersByTimeAsync(200);
  expect(batches.slice(3)).toEqual([[30]]);
});

test("the calls that batches make are joined too, within the same turn", async () => {
  const inner = recorder();
  const outer = coalesce({ keyOf: String, maxItems: 10, run: (_, items) => Promise.all(items.map(inner.add)) });
  const answers = Promise.all([outer("a", 1), outer("b", 2)]);
  await new Promise(setImmediate);
  expect([inner.batches.map(String), await answers]).toEqual([["1,2"], [1, 2]]);
});
