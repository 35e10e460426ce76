import { setImmediate as nextTurn } from "node:timers/promises";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { Loader } from "./load.ts";

test.each([
  ["goes beside it", "other", ["sent 1000", "sent 1", "answered 1000", "answered 1"]],
  [
    "waits for it if they share an id, so that the first row is kept",
    "k7",
    ["sent 1000", "answered 1000", "sent 1", "answered 1"],
  ],
])("a batch that follows another %s", async (_, lastId, expected) => {
  const events = [];
  async function createMany(tasks) {
    events.push(`sent ${tasks.length}`);
    await nextTurn();
    events.push(`answered ${tasks.length}`);
    return tasks.map(({ id }) => ({ id, status: 201 }));
  }
  async function* source() {
    yield [...range(1000).map((n) => `k${n}`), lastId].map((id) => ({ where: id, task: { id, delay: "1d" } }));
  }
  const queue = { tasks: { createMany }, schedules: { putMany: async () => [] } };
  await new Loader(queue, { url: "http://target.test/" }).load(source());
  expect(events).toEqual(expected);
});
