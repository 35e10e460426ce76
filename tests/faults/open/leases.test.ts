import { expect, test } from "vitest";
import { checkLeases, leasesOf } from "./leases.ts";

const task = (id, more = {}) => ({
  id,
  runAtMs: 100,
  failures: 0,
  final: { state: "succeeded", attempts: 1, result: id },
  ...more,
});
const taken = (token, fromMs, id = "0") => ({ token, id, fromMs, untilMs: fromMs + 50 });
const reported = (token, reportedAtMs) => ({ token, reportedAtMs });
const once = [taken("a", 100), reported("a", 110)];
const grouped = [task("0", { group: "g" }), task("1", { group: "g" })];

test.each([
  [[], "a lease that lapsed, and another", [task("0")], [taken("a", 100), taken("b", 150), reported("b", 160)]],
  [[], "a group's next task after a report", grouped, [...once, taken("b", 110, "1"), reported("b", 120)]],
  [["early"], "a lease before its time", [task("0", { runAtMs: 101 })], once],
  [["early"], "a delivery before its time", [task("0")], [{ token: "a", arrivedAtMs: 99 }, ...once]],
  [["lost"], "a task that is gone", [task("0", { final: undefined })], once],
  [["lost"], "a success that nobody reported", [task("0")], [taken("a", 100)]],
  [["used-an-attempt"], "a second attempt", [task("0", { final: { ...task("0").final, attempts: 2 } })], once],
  [
    ["two-leases"],
    "a take during a heartbeat's lease",
    [task("0")],
    [taken("a", 100), { token: "a", untilMs: 190 }, taken("b", 170), reported("b", 180)],
  ],
  [["two-leases"], "two of a group at once", grouped, [...once, taken("b", 105, "1"), reported("b", 120)]],
  [
    ["out-of-order"],
    "a group in reverse",
    grouped,
    [taken("b", 100, "1"), reported("b", 101), taken("a", 102), once[1]],
  ],
])("the checker of leases finds %j in %s", (expected, _, tasks, events) => {
  expect(checkLeases(tasks, leasesOf(events)).map(({ broken }) => broken)).toEqual(expected);
});
