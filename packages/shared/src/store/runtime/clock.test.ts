import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { StoreClock, surelyAtMs } from "./clock.ts";

afterEach(() => vi.restoreAllMocks());

const ms = (most) => fc.double({ min: 0, max: most, noNaN: true });
const calls = fc.array(fc.record({ restMs: ms(2000), thereMs: ms(20), backMs: ms(20), jumps: fc.nat(9) }), {
  minLength: 20,
});

test("a held request is never early, through slow replies, a host clock that runs fast and a store's that jumps back", () => {
  let hostMs = 0;
  vi.spyOn(performance, "now").mockImplementation(() => hostMs);
  const property = fc.property(calls, fc.double({ min: 0.9991, max: 1.001, noNaN: true }), (all, speed) => {
    const clock = new StoreClock(undefined, "");
    let offsetMs = 1e9;
    const storeMsAt = (atMs) => offsetMs + atMs * speed;
    for (const { restMs, thereMs, backMs, jumps } of all) {
      if (jumps === 0) offsetMs -= 1000;
      const sentAtMs = hostMs + restMs;
      const readMs = storeMsAt(sentAtMs + thereMs);
      hostMs = sentAtMs + thereMs + backMs;
      const dueAtMs = readMs + 50;
      expect(storeMsAt(surelyAtMs(clock.noteReading(readMs, sentAtMs), dueAtMs))).toBeGreaterThan(dueAtMs - 1e-4);
    }
  });
  fc.assert(property, { seed: 20_300_101 });
});

test("a reply that waited for the disk makes no request late", () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(100);
  const clock = new StoreClock(undefined, "");
  clock.noteReading(5100, 100);
  now.mockReturnValue(140);
  expect(surelyAtMs(clock.noteReading(5120, 120), 5160)).toBeCloseTo(160, 0);
});

test("once a reading has shown that the store's clock is being slowed, no request is early", () => {
  const now = vi.spyOn(performance, "now");
  const clock = new StoreClock(undefined, "");
  const storeMsAt = (hostMs) => (hostMs * 11) / 12;
  for (let hostMs = 0; hostMs < 9000; hostMs += 30) {
    now.mockReturnValue(hostMs);
    const dueAtMs = storeMsAt(hostMs) + 50;
    const leavesAtMs = surelyAtMs(clock.noteReading(storeMsAt(hostMs), hostMs), dueAtMs);
    if (hostMs > 0) expect(storeMsAt(leavesAtMs)).toBeGreaterThanOrEqual(dueAtMs);
  }
});

test("a partition's time from before a jump of the store's clock sets no deadline after it", async () => {
  vi.spyOn(performance, "now").mockReturnValue(0);
  let seconds = 7200;
  const clock = new StoreClock({ command: async () => [seconds, 0] }, "");
  await clock.measure();
  clock.notePartition(0, 7_200_000);
  seconds = 3600;
  await clock.measure();
  expect(clock.inPartition(0, 1500)).toBe(3_601_500);
});
