import { expect, test } from "vitest";
import { errorKindOf } from "./error-kind.ts";

test.each([
  ["HTTP 503", "HTTP 503"],
  ["Request failed with status code 404.", "Request failed with status code 404."],
  ["order 42 not found", "order … not found"],
  ["no user 0198c2f1-7b3e-7a10-9c55-3f2a1d0e8b77", "no user …"],
  ["connect ECONNREFUSED 10.0.0.7:8080", "connect ECONNREFUSED …"],
  ["error 1767225600", "error …"],
  [" two\r\n\tlines\0 ", "two lines"],
  ["\n", "…"],
  [`${"x".repeat(199)}😀`, `${"x".repeat(199)}\ufffd`],
])("the kind of %j is %j", (error, kind) => {
  expect(errorKindOf(error)).toBe(kind);
});
