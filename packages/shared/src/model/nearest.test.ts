import { expect, test } from "vitest";
import { nearestName } from "./nearest.ts";

const KNOWN = ["id", "url", "delay", "rate", "timeout", "concurrency"];

test.each([
  ["dealy", "delay"],
  ["concurency", "concurrency"],
  ["timeoutseconds", "timeout"],
  ["conc", "concurrency"],
  ["pull", undefined],
  ["idempotent", undefined],
  ["", undefined],
])("the name nearest to %j is %s", (given, meant) => expect(nearestName(given, KNOWN)).toBe(meant));
