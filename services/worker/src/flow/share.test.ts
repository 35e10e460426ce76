import { expect, test } from "vitest";
import { hostShare, queueRoom } from "./share.ts";

const [ROOMY, BUSY, NEARLY_FULL] = [8000, 4000, 1000].map((free) => ({ all: 8192, free, isParking: true }));
const backlogged = { hangs: false, earned: 0, silentMs: 0, waiting: 300, busySlots: 0 };

test.each([
  ["an unknown host, while most slots are free", {}, ROOMY, false, 256],
  ["the same, where the busy slots are its own", { busySlots: 200 }, { all: 1024, free: 824 }, false, 256],
  ["an unknown host with a backlog, in a busy worker", {}, BUSY, false, 4],
  ["a newcomer that keeps up", { waiting: 1 }, BUSY, false, 64],
  ["one that has been silent for a second", { waiting: 1, silentMs: 1000 }, BUSY, false, 4],
  ["one that answers", { earned: 100 }, NEARLY_FULL, false, 100],
  ["one that answers very many", { earned: 500 }, BUSY, false, 256],
  ["one that hangs", { hangs: true, earned: 500 }, ROOMY, true, 4],
  ["the same, where its tasks cannot be parked", { hangs: true }, { ...ROOMY, isParking: false }, false, 256],
  ["one in a queue with its own concurrency", {}, BUSY, true, Number.POSITIVE_INFINITY],
  ["the same, in the last eighth", {}, NEARLY_FULL, true, 4],
])("the share of %s", (_, more, slots, ownConcurrency, share) => {
  expect(hostShare({ ...backlogged, ...more }, slots, ownConcurrency)).toBe(share);
});

test("a queue leaves as many slots as it holds, and with its own concurrency an eighth", () => {
  const idle = { all: 8192, free: 8192 };
  expect([queueRoom(0, idle, false), queueRoom(4000, BUSY, false), queueRoom(0, idle, true)]).toEqual([4096, 0, 7168]);
  expect(queueRoom(0, { all: 8192, free: 1 }, false)).toBe(1);
});
