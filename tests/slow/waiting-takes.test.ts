import { limits } from "@belfry/shared/model";
import { useBelfry } from "@belfry/tests/fixture";
import { sumOfMetric } from "@belfry/tests/metrics";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");
/** Fewer than the listening socket's backlog. */
const AT_ONCE = 500;

test("an api holds as many waiting takes as its limit, refuses one more, and serves each", async () => {
  const [queue, takes] = [await belfry.pullQueue({ lease: "1h" }), []];
  while (takes.length < limits.waitingTakes) {
    takes.push(...range(AT_ONCE).map(() => queue.take({ wait: "60s" })));
    await until(async () => (await sumOfMetric(belfry.services, "belfry_waiting_takes")) === takes.length);
  }
  const { status, body } = await queue.send("POST", "/take", { wait: "60s" });
  expect([status, body.code]).toEqual([503, "overloaded"]);

  await queue.createAll(range(takes.length).map((id) => ({ id })));
  expect(new Set((await Promise.all(takes)).map(([{ id }]) => id)).size).toBe(takes.length);
});
