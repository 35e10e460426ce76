import { range } from "@belfry/tests/until";
import slotOf from "cluster-key-slot";
import { expect, test } from "vitest";
import { Keys } from "./keys.ts";

const keys = new Keys("belfry", 64);

test("each partition has its own stretch of cluster slots", () => {
  expect(keys.partitions.map((id) => Math.floor(slotOf(keys.ofPartition(id, "timers")) / 256))).toEqual(range(64));
});

test("sequential ids spread evenly over the partitions", () => {
  const counts = range(64).map(() => 0);
  for (const n of range(64_000)) counts[keys.shardOf("orders", `order-${n}`).partition]++;
  expect(Math.min(...counts)).toBeGreaterThan(880);
  expect(Math.max(...counts)).toBeLessThan(1120);
});

test("the hash and the key names are those of stored data", () => {
  expect(["order-42", "é😀"].map((id) => keys.ofShard(keys.shardOf("orders", id), "due"))).toMatchInlineSnapshot(`
    [
      "belfry:{22.159}:q:orders/due",
      "belfry:{38.13}:q:orders/due",
    ]
  `);
});
