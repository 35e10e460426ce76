import { expect, test } from "vitest";
import { joinPath, leavesItsBase } from "./path.ts";

test.each([
  ["http://a/hooks", "/orders/42?x=1", "http://a/hooks/orders/42?x=1"],
  ["http://a/hooks/", "orders/", "http://a/hooks/orders/"],
  ["http://a", "//b/c", "http://a/b/c"],
  ["http://a:81/h?token=t#part", "/x?y=1?2", "http://a:81/h/x?token=t&y=1?2"],
  ["http://a/h", "?y=1", "http://a/h?y=1"],
  ["http://a", "@b", "http://a/@b"],
  ["http://a/h", "/a%2Fb", "http://a/h/a%2Fb"],
])("%s and %s make %s", (base, path, whole) => {
  expect([leavesItsBase(path), joinPath(base, path)]).toEqual([false, whole]);
});

test("a dot segment or a backslash leaves its base, in any spelling", () => {
  const upward = [
    "..",
    "/a/../b",
    "/./a",
    "/%2e%2E/",
    "/.%2e",
    "/..%2fa",
    "/%252e%252e/a",
    "/..;x/a",
    "/.. /a",
    "/..?a",
  ];
  expect([...upward, "/a\\b", "/a%5cb", "/a?\\"].filter((path) => !leavesItsBase(path))).toEqual([]);
  expect(["/a..b", "/.well-known/x", "/...", "/a?next=../b", "/100%"].filter(leavesItsBase)).toEqual([]);
});
