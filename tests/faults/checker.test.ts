import { expect, test } from "vitest";
import { assertClean, check } from "./checker.ts";

const delivery = (atMs, more = {}) => ({
  webhookId: "w1",
  revision: 1,
  attempt: 1,
  sentAtMs: atMs,
  atMs,
  answeredAtMs: atMs + 5,
  status: 200,
  ...more,
});
const replacement = (atMs, more = {}) => delivery(atMs, { webhookId: "w2", revision: 2, ...more });
const change = (kind, atMs, runAtMs = 0, status = 200) => ({
  kind,
  sentAtMs: atMs - 10,
  answeredAtMs: atMs,
  runAtMs,
  status,
});

/** One task, acknowledged at 10 and due at 10,000, that succeeded. */
function judged(doctored, interruptions = []) {
  const task = {
    id: "a",
    runAtMs: 10_000,
    create: { sentAtMs: 0, answeredAtMs: 10, status: 201 },
    deliveries: [delivery(10_003)],
    finalState: "succeeded",
  };
  return check({ tasks: [{ ...task, ...doctored }], interruptions, timeoutMs: 3000, maxAttempts: 3 });
}
const broken = (...args) => judged(...args).violations.map((violation) => violation.broken);

test.each([
  ["a plain delivery", {}],
  ["a retry", { deliveries: [delivery(10_000, { status: 500 }), delivery(10_100, { attempt: 2 })] }],
  [
    "a retry after a timeout",
    { deliveries: [delivery(10_000, { answeredAtMs: 14_000 }), delivery(14_100, { attempt: 2 })] },
  ],
  [
    "a retry after a timeout in the receiver's backlog",
    { deliveries: [delivery(14_000, { sentAtMs: 10_000 }), delivery(14_100, { attempt: 2 })] },
  ],
  [
    "a retry that overtook its first attempt there",
    { deliveries: [delivery(14_000, { attempt: 2 }), delivery(15_000, { sentAtMs: 10_000 })] },
  ],
  [
    "a cancel after a timeout there",
    { change: change("cancel", 13_500), deliveries: [delivery(15_000, { sentAtMs: 10_000 })], finalState: "cancelled" },
  ],
  ["a refusal", { deliveries: [delivery(10_000, { status: 410 })], finalState: "dead" }],
  ["a cancel in time", { change: change("cancel", 9000), deliveries: [], finalState: "cancelled" }],
  ["a cancel that came too late", { change: change("cancel", 10_001, 0, 409) }],
  ["a move to sooner", { change: change("move", 4000, 5000), deliveries: [delivery(5000)] }],
  [
    "a replacement during an attempt",
    { change: change("replace", 10_001, 10_001), deliveries: [delivery(10_003), replacement(10_020)] },
  ],
  ["a create that was refused", { create: { status: 507 }, deliveries: [], finalState: undefined }],
])("%s breaks no promise", (_, doctored) => expect(broken(doctored)).toEqual([]));

test.each([
  ["lost", "it was never delivered", { deliveries: [] }],
  ["lost", "it is still waiting", { finalState: "scheduled" }],
  ["lost", "the store forgot it", { finalState: undefined }],
  ["lost", "it died with attempts left", { deliveries: [delivery(10_000, { status: 500 })], finalState: "dead" }],
  ["lost", "only what was replaced arrived", { change: change("replace", 11_000, 12_000) }],
  [
    "lost",
    "a replacement found nothing to replace",
    { change: change("replace", 9000, 11_000, 201), deliveries: [replacement(11_000)] },
  ],
  [
    "after-change",
    "the old run came after the new",
    { change: change("replace", 10_050, 10_050), deliveries: [replacement(10_060), delivery(10_070)] },
  ],
  [
    "after-cancel",
    "it was sent after a 200, and read late",
    { change: change("cancel", 9000), deliveries: [delivery(15_000, { sentAtMs: 10_000 })], finalState: "cancelled" },
  ],
  ["early", "it came a millisecond too soon", { deliveries: [delivery(9999)] }],
  ["early", "it came at its old time after a move", { change: change("move", 9000, 20_000) }],
  ["after-cancel", "it came after a 200", { change: change("cancel", 10_002), finalState: "cancelled" }],
  [
    "after-change",
    "the old run began after its replacement",
    { change: change("replace", 9000, 11_000), deliveries: [delivery(10_003), replacement(11_000)] },
  ],
  ["needless-repeat", "an attempt came twice", { deliveries: [delivery(10_000, { status: 500 }), delivery(10_100)] }],
  ["needless-repeat", "a success was retried", { deliveries: [delivery(10_000), delivery(10_100, { attempt: 2 })] }],
  [
    "wrong-webhook-id",
    "a retry had another",
    { deliveries: [delivery(10_000, { status: 500 }), delivery(10_100, { attempt: 2, webhookId: "w9" })] },
  ],
  [
    "wrong-webhook-id",
    "a replacement kept it",
    {
      change: change("replace", 10_500, 11_000),
      deliveries: [delivery(10_003), replacement(11_000, { webhookId: "w1" })],
    },
  ],
])("a task is judged %s when %s", (expected, _, doctored) => expect(broken(doctored)).toEqual([expected]));

test("a fault excuses the repeat of an attempt that was in progress, and of no other", () => {
  const twice = { deliveries: [delivery(10_000), delivery(16_000)] };
  expect(judged(twice, [{ fromMs: 10_002, toMs: 10_002 }])).toMatchObject({
    violations: [],
    repeats: 1,
    worstLatenessMs: { others: 0, inProgress: 6000 },
  });
  expect(broken(twice, [{ fromMs: 12_000, toMs: 17_000 }])).toEqual(["needless-repeat"]);
});

test("a worker that thaws may send what it had begun before it froze, and nothing new", () => {
  const frozen = [10_002, 20_002].map((atMs) => ({ fromMs: atMs, toMs: atMs }));
  const afterRepeat = (sentAtMs) => ({ deliveries: [delivery(16_000), delivery(20_005, { sentAtMs })] });
  expect(broken(afterRepeat(10_000), frozen)).toEqual([]);
  expect(broken(afterRepeat(20_000), frozen)).toEqual(["needless-repeat"]);
});

/** Tasks of one group, sent in one batch and due together. Each is a list of its deliveries. */
function brokenInGroup(runs, { limit = 1, interruptions = [] } = {}) {
  const tasks = runs.map((deliveries, id) => ({
    id: String(id),
    group: "g",
    runAtMs: 10_000,
    create: { sentAtMs: 0, answeredAtMs: 10, status: 201 },
    deliveries: deliveries.map((one) => ({ ...one, closedAtMs: one.answeredAtMs })),
    finalState: "succeeded",
  }));
  const history = { tasks, interruptions, timeoutMs: 3000, maxAttempts: 3, concurrencies: { g: limit } };
  return check(history).violations.map((violation) => violation.broken);
}

test("a group is judged on its order and its concurrency", () => {
  const retried = [delivery(10_000, { status: 500 }), delivery(10_100, { attempt: 2 })];
  expect(brokenInGroup([retried, [delivery(10_105)]])).toEqual([]);
  expect(brokenInGroup([retried, [delivery(10_050)]])).toEqual(["out-of-order"]);
  expect(brokenInGroup([[delivery(10_010)], [delivery(10_000)]])).toEqual(["out-of-order"]);
  const together = [10_000, 10_001, 10_002].map((atMs) => [delivery(atMs)]);
  expect([2, 3].map((limit) => brokenInGroup(together, { limit }))).toEqual([["over-concurrency"], []]);
});

test("a frozen worker's repeat may arrive beside the next task, and nothing excuses passing a task that has not ended", () => {
  const interruptions = [{ fromMs: 10_000, toMs: 12_600 }];
  const twice = [delivery(12_100), delivery(12_501, { sentAtMs: 10_000 })];
  expect(brokenInGroup([twice, [delivery(12_500)]], { interruptions })).toEqual([]);
  expect(brokenInGroup([twice, [delivery(11_000)]], { interruptions })).toEqual(["out-of-order"]);
});

test("a run fails with its seed, also when it only had too little traffic", () => {
  expect(() => assertClean(judged({ deliveries: [] }), 7)).toThrow(/broken promises.*SEED=7/);
  expect(() => assertClean(judged({}), 7)).toThrow(/Too little traffic.*SEED=7/);
});
