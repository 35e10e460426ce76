import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TimingWheel } from "./timing-wheel.ts";

let fired;
let wheel;
let gapMs;
beforeEach(() => {
  vi.useFakeTimers();
  fired = [];
  gapMs = 0;
  wheel = new TimingWheel(
    (items) => fired.push([performance.now(), items]),
    () => gapMs,
  );
});
afterEach(() => vi.restoreAllMocks().useRealTimers());

test("items fire on their millisecond, never before it, and together", () => {
  for (const [item, waitMs] of [
    ["late", 900],
    ["a", 4.2],
    ["b", 5],
    ["soon", 1],
  ])
    wheel.add(item, waitMs);
  vi.advanceTimersByTime(2000);
  expect(fired).toEqual([
    [1, ["soon"]],
    [5, ["a", "b"]],
    [900, ["late"]],
  ]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a dense stream fires in groups, a gap apart", () => {
  gapMs = 10;
  for (const waitMs of [1, 2, 9, 12, 50]) wheel.add(waitMs, waitMs);
  vi.advanceTimersByTime(100);
  expect(fired).toEqual([
    [1, [1]],
    [11, [2, 9]],
    [21, [12]],
    [50, [50]],
  ]);
});

test("after a stall, an item of the next revolution still waits", () => {
  wheel.add("old", 10);
  const clock = vi.spyOn(performance, "now").mockReturnValue(500);
  wheel.add("new", 534);
  vi.advanceTimersByTime(10);
  expect(fired).toEqual([[500, ["old"]]]);
  clock.mockReturnValue(1034);
  vi.advanceTimersByTime(534);
  expect(fired[1]).toEqual([1034, ["new"]]);
});

test("a wait beyond the wheel is refused, and drained items never fire", () => {
  expect([wheel.add("far", 2 ** 31), wheel.add("near", 5)]).toEqual([false, true]);
  expect(wheel.drain()).toEqual(["near"]);
  vi.advanceTimersByTime(2000);
  expect(fired).toEqual([]);
});
