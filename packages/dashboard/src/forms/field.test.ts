import { expect, test } from "vitest";
import { readFields } from "./field.ts";

const read = (text) => readFields([{ name: "n", label: "N", kind: "number" }], { n: text }, {}).values.n;

test.each([
  [" 12 ", 12],
  ["2,000", 2000],
  ["1,000,000", 1_000_000],
  ["1.5", 1.5],
  ["1.125", 1.125],
  ["1,5", "1,5"],
  ["1e3", "1e3"],
])("the number %j is read as %j", (text, value) => expect(read(text)).toBe(value));

test("a dot that may set off thousands is refused", () => {
  expect(() => read("1.000")).toThrow("could mean 1 or 1000");
  expect(() => read("2.500")).toThrow("could mean 2.5 or 2500");
});
