import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { Lanes } from "./lanes.ts";

const run = (queue, count, from = 0) => ({
  shard: { queue, partition: from },
  refs: range(count).map((n) => ({ id: `t${from + n}`, version: "v", dueAtMs: 0 })),
});

function takeAll(lanes) {
  const taken = [];
  for (let next = lanes.take(); next; next = lanes.take()) taken.push([next.shard.queue, next.refs.length]);
  return taken;
}

test("queues are served in turn", () => {
  const lanes = new Lanes({ slots: 100, refsPerLane: 100, refs: 100 });
  for (const [queue, from] of [
    ["a", 0],
    ["a", 1],
    ["a", 2],
    ["b", 0],
  ])
    lanes.offer(run(queue, 1, from));
  expect(takeAll(lanes).map(([queue]) => queue)).toEqual(["a", "b", "a", "a"]);
});

test("ten queues that hang leave slots for an eleventh", () => {
  const lanes = new Lanes({ slots: 1024, refsPerLane: 2000, refs: 100_000 });
  for (const n of range(10)) lanes.offer(run(`hanging${n}`, 2000));
  expect(takeAll(lanes)[0]).toEqual(["hanging0", 256]);
  lanes.offer(run("healthy", 5));
  expect(takeAll(lanes)).toEqual([["healthy", 5]]);
});

test("a lane drops duplicates and what does not fit, and a full worker still takes some of a new queue", () => {
  const lanes = new Lanes({ slots: 1, refsPerLane: 10, refs: 10 });
  for (const batch of [run("a", 5), run("a", 5), run("a", 50, 5), run("b", 3)]) lanes.offer(batch);
  expect(lanes.drain().map(({ refs }) => refs.length)).toEqual([5, 5, 3]);
});

test("a freed slot is used again", () => {
  const lanes = new Lanes({ slots: 1, refsPerLane: 10, refs: 10 });
  lanes.offer(run("a", 2));
  expect(takeAll(lanes)).toEqual([["a", 1]]);
  lanes.free("a", 1);
  expect(takeAll(lanes)).toEqual([["a", 1]]);
});

test("120 queues that hang one after another leave a slot for the next", () => {
  const lanes = new Lanes({ slots: 1024, refsPerLane: 2000, refs: 1_000_000 });
  for (const n of range(120)) {
    lanes.offer(run(`hanging${n}`, 300));
    takeAll(lanes);
  }
  lanes.offer(run("healthy", 5));
  expect(takeAll(lanes)).toEqual([["healthy", 1]]);
});
