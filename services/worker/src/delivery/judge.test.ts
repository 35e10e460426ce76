import { retryPolicy } from "@belfry/shared/model";
import { expect, test } from "vitest";
import { accept, judge } from "./judge.ts";

const NOW_MS = Date.UTC(2031, 2, 4, 14, 30);

function verdict({ leaseMs, ...answer }, attempt = 1, policy = retryPolicy({ jitter: false }), random = 0) {
  const outcome = { kind: "answered", status: 500, ...answer };
  return accept(outcome, leaseMs) ?? judge(outcome, attempt, policy, NOW_MS, () => random);
}

test.each([
  [200, "succeeded"],
  [299, "succeeded"],
  [301, "retry"],
  [400, "retry"],
  [410, "dead"],
  [503, "retry"],
])("status %i means %s", (status, kind) => expect(verdict({ status }).kind).toBe(kind));

test("belfry-retry: never ends a failure, and does not spoil a success", () => {
  expect(verdict({ belfryRetry: " Never" })).toEqual({ kind: "dead", reason: "refused" });
  expect(verdict({ belfryRetry: "never", status: 204 })).toEqual({ kind: "succeeded" });
});

test("202 leaves an attempt open only in a queue with a lease", () => {
  expect(verdict({ status: 202, leaseMs: 5000 })).toEqual({ kind: "open", leaseMs: 5000 });
  expect([verdict({ status: 202 }).kind, verdict({ status: 200, leaseMs: 5000 }).kind]).toEqual([
    "succeeded",
    "succeeded",
  ]);
});

test.each([
  ["10m", 200, { kind: "snoozed", waitMs: 600_000 }],
  ["PT1H", 410, { kind: "snoozed", waitMs: 3_600_000 }],
  ["0s", 503, { kind: "snoozed", waitMs: 100 }],
  ["600", 200, { kind: "retry", waitMs: 1000 }],
  ["soon", 200, { kind: "retry", waitMs: 1000 }],
])("belfry-snooze: %s with status %i", (snooze, status, expected) =>
  expect(verdict({ snooze, status })).toEqual(expected),
);

test("waits double up to maxDelay, and the last attempt is the end", () => {
  expect([1, 2, 3, 13, 19].map((attempt) => verdict({}, attempt).waitMs)).toEqual([
    1000, 2000, 4000, 3_600_000, 3_600_000,
  ]);
  expect(verdict({}, 20)).toEqual({ kind: "dead", reason: "exhausted" });
  expect(verdict({}, 5000, retryPolicy({ maxAttempts: 10_000, initialDelay: "0s" })).waitMs).toBe(0);
});

test("jitter picks between half and all of a wait, and leaves a list exact", () => {
  expect([0, 1].map((random) => verdict({}, 2, retryPolicy(), random).waitMs)).toEqual([1000, 2000]);
  expect([1, 2, 3].map((attempt) => verdict({}, attempt, retryPolicy({ delays: ["1d", "3d"] })).waitMs)).toEqual([
    86_400_000,
    259_200_000,
    undefined,
  ]);
});

test("a task's retry fields lie over its queue's", () => {
  expect(retryPolicy({ maxAttempts: 3, factor: 5 }, { factor: 3 })).toMatchObject({
    maxAttempts: 3,
    factor: 3,
    initialDelay: "1s",
  });
  expect(retryPolicy({}, { initialDelay: "2h" }).maxDelay).toBe("2h");
  expect(retryPolicy({ maxAttempts: 9 }, { delays: ["1s"] })).toMatchObject({ maxAttempts: 2 });
  expect(retryPolicy({ delays: ["1s"] }, { maxAttempts: 5 })).toMatchObject({ maxAttempts: 5, delays: ["1s"] });
  expect(retryPolicy({ delays: ["1s"] }, { initialDelay: "2s" })).toMatchObject({ maxAttempts: 20, delays: undefined });
});

test.each([
  ["120", 120_000],
  ["7200", 7_200_000],
  ["999999999999999999999", 86_400_000],
  ["Tue, 04 Mar 2031 14:31:00 GMT", 60_000],
  ["Tue Mar  4 14:31:00 2031", 60_000],
  ["0", 1000],
  ["-5", 1000],
  ["Soon", 1000],
  ["Tue, 04 Mar 2020 14:31:00 GMT", 1000],
])("Retry-After: %s waits %i ms", (retryAfter, waitMs) =>
  expect(verdict({ retryAfter })).toEqual({ kind: "retry", waitMs }),
);
