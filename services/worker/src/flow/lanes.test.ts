import { range } from "@belfry/tests/until";
import { expect, onTestFinished, test, vi } from "vitest";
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

test("120 queues that hang one after another leave slots for the next", () => {
  const lanes = new Lanes({ slots: 1024, refsPerLane: 2000, refs: 1_000_000 });
  for (const n of range(120)) {
    lanes.offer(run(`hanging${n}`, 300));
    takeAll(lanes);
  }
  lanes.offer(run("healthy", 5));
  expect(takeAll(lanes)).toEqual([["healthy", 5]]);
});

const ROOMY = { slots: 8192, refsPerLane: 2000, refs: 1_000_000 };
const started = (lanes) => takeAll(lanes).reduce((sum, [, count]) => sum + count, 0);

test("beside 300 queues that hang, a healthy one earns all its room with a few answers", () => {
  const lanes = new Lanes(ROOMY);
  for (const n of range(300)) lanes.offer(run(`hanging${n}`, 300));
  takeAll(lanes);
  lanes.offer(run("healthy", 1000));
  let inProgress = started(lanes);
  for (const _ of range(6)) {
    lanes.noteEnd("healthy", "", { status: 200, durationMs: 500 });
    lanes.free("healthy", 1);
    inProgress += started(lanes) - 1;
  }
  expect(inProgress).toBe(256);
});

test("a host whose attempts time out keeps four slots, until it answers again", () => {
  const lanes = new Lanes(ROOMY);
  lanes.offer(run("q", 1000));
  expect(started(lanes)).toBe(256);
  lanes.noteEnd("q", "", { error: "no answer", durationMs: 30_000 });
  lanes.free("q", 256);
  expect(started(lanes)).toBe(4);
  lanes.noteEnd("q", "", { status: 200, durationMs: 1 });
  lanes.free("q", 4);
  expect(started(lanes)).toBe(256);
});

test("a limited queue starts only what is permitted, oldest first, over partitions and hosts", () => {
  const lanes = new Lanes(ROOMY);
  const permits = { ready: 0, take: (count) => Object.assign(permits, { ready: permits.ready - count }) };
  lanes.limit("q", permits);
  for (const dueAtMs of [5, 1, 4, 2, 6, 3])
    lanes.offer({
      shard: { queue: "q", partition: dueAtMs % 3 },
      refs: [{ id: `t${dueAtMs}`, version: "v", dueAtMs, host: `h${dueAtMs % 2}` }],
    });
  expect(lanes.take()).toBeUndefined();
  permits.ready = 3;
  lanes.lookAgain("q");
  expect(range(4).map(() => lanes.take()?.refs[0].id)).toEqual(["t1", "t2", "t3", undefined]);
});

test("a host that loses one attempt, and answers the others, keeps its share", () => {
  const lanes = new Lanes(ROOMY);
  lanes.offer(run("q", 30));
  takeAll(lanes);
  lanes.noteEnd("q", "", { status: 200, durationMs: 1 });
  lanes.noteEnd("q", "", { error: "no answer", durationMs: 30_000 });
  lanes.free("q", 2);
  lanes.offer(run("q", 100, 30));
  expect(started(lanes)).toBe(100);
});

test("a host's lines and its refs take turns", () => {
  const lanes = new Lanes(ROOMY);
  lanes.offer(run("q", 1));
  for (const partition of [1, 2]) lanes.noteLine({ queue: "q", partition }, "");
  expect(range(3).map(() => lanes.take().shard.partition)).toEqual([1, 0, 2]);
});

// The limits that docs/guides/flow-control.md states.
test.each([
  ["hosts of its own queue", 750, (n) => ["q", `h${n}`], 0],
  ["other queues", 1750, (n) => [`q${n}`, ""], 0],
  ["other queues with payloads of 256 KiB", 160, (n) => [`q${n}`, ""], 8],
])("beside hanging %s, %d of them, a healthy host has a slot", (_, count, placeOf, furtherSlots) => {
  const lanes = new Lanes(ROOMY);
  function offer(queue, host, tasks) {
    const { shard, refs } = run(queue, tasks);
    lanes.offer({ shard, refs: refs.map((ref) => ({ ...ref, host })) });
    const begun = started(lanes);
    lanes.weigh(queue, begun * furtherSlots);
    return begun;
  }
  for (const n of range(count)) offer(...placeOf(n), 300);
  expect(offer("q", "healthy", 1)).toBe(1);
});

test("a host's tasks are parked when its answers are slow, and not when the store is slow to start them", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const lanes = new Lanes({ slots: 8192, refsPerLane: 1000, refs: 1000 });
  const heldUp = () => [...lanes.takeHeldUp()].flatMap(({ refs }) => refs).length;
  lanes.offer(run("q", 300));
  const batch = lanes.take();
  vi.advanceTimersByTime(1000);
  expect(heldUp()).toBe(0);
  lanes.noteStart(batch);
  expect(heldUp()).toBe(0);
  vi.advanceTimersByTime(300);
  expect(heldUp()).toBe(300 - 256);
});
