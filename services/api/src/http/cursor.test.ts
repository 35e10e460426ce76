import { Problem } from "@belfry/shared/input";
import { expect, test } from "vitest";
import { z } from "zod";
import { Cursors } from "./cursor.ts";

test("a cursor does not show where it is, and opens at any api that has the same admin key", () => {
  const cursor = new Cursors("key").encode("another-tenant");
  expect(Buffer.from(cursor, "base64url").includes("another-tenant")).toBe(false);
  expect(new Cursors("key").decode(cursor, z.string())).toBe("another-tenant");
  expect(() => new Cursors("other").decode(cursor, z.string())).toThrow(Problem);
  expect(() => new Cursors("key").decode(cursor.slice(0, -4), z.string())).toThrow(Problem);
});
