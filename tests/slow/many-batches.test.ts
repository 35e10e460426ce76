import { useBelfry } from "@belfry/tests/fixture";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");
const idsOf = (batch) => range(1000).map((n) => `${batch}-${n}`);

test("of more batches than the store can answer at once, each is done whole or refused untouched", async () => {
  const queue = await belfry.queue();
  /** Answers the batches that were done. */
  async function flood(batches, route, bodyOf, total) {
    const replies = await Promise.all(batches.map((batch) => queue.send("POST", route, bodyOf(idsOf(batch)))));
    const outcomes = replies.map(({ body }) => body[total] ?? body.code);
    expect(outcomes.filter((outcome) => outcome !== 1000 && outcome !== "overloaded")).toEqual([]);
    return batches.filter((_, index) => outcomes[index] === 1000);
  }

  const asTasks = (ids) => ({ tasks: ids.map((id) => ({ id, delay: "1d" })) });
  const stored = await flood(range(300), "/tasks/batch", asTasks, "created");
  expect(stored.length).toBeGreaterThanOrEqual(100);
  expect(await queue.counts()).toMatchObject({ scheduled: 1000 * stored.length });

  const cancelled = await flood(stored, "/tasks/cancel", (ids) => ({ ids }), "count");
  expect(cancelled.length).toBeGreaterThanOrEqual(100);
  expect(await queue.counts()).toMatchObject({ scheduled: 1000 * (stored.length - cancelled.length) });
});
