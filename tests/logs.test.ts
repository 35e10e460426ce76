import { useBelfry } from "@belfry/tests/fixture";
import { until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_LOG_LEVEL: "debug" });

test("a request's id and trace can be followed to its task's attempt", async () => {
  const traceparent = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
  const queue = await belfry.queue();
  const { headers, body } = await queue.create({}, { "x-request-id": "checkout-17", traceparent });
  expect(headers["x-request-id"]).toBe("checkout-17");
  expect((await queue.send("GET", "", undefined, { "x-request-id": "a b" })).headers["x-request-id"]).toMatch(
    /^[\w-]{16}$/,
  );
  await until(() => belfry.output().includes("an attempt succeeded"));
  const lines = belfry
    .output()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const more of [{ requestId: "checkout-17", status: 201 }, { attempt: 1 }])
    expect(lines).toContainEqual(expect.objectContaining({ queue: queue.name, taskId: body.id, traceparent, ...more }));
  expect(queue.target.deliveries[0].headers.traceparent).toBe(traceparent);
});
