import fc from "fast-check";
import { expect, test } from "vitest";
import { isoTime } from "./view.ts";

test("any run of times prints as Date does", () => {
  const nearAFewMinutes = fc.integer({ min: -200_000, max: 200_000 }).map((ms) => 1_930_000_020_000 + ms + 0.5);
  fc.assert(
    fc.property(fc.array(fc.oneof(nearAFewMinutes, fc.integer({ min: 0, max: 5e12 }))), (times) => {
      expect(times.map(isoTime)).toEqual(times.map((ms) => new Date(ms).toISOString()));
    }),
    { seed: 1 },
  );
});
