import { expect, test } from "vitest";
import { parseRedisUrl } from "./url.ts";

test.each([
  ["redis://localhost", { topology: "single", addresses: [{ host: "localhost", port: 6379 }], db: 0, tls: false }],
  [
    "rediss://me:p%40ss@[::1]:7000/3",
    { addresses: [{ host: "::1", port: 7000 }], username: "me", password: "p@ss", db: 3, tls: true },
  ],
  ["redis://:a/b+c@d=@host:1/", { username: undefined, password: "a/b+c@d=" }],
  [
    "redis+sentinel://a,b:1/main/2",
    { topology: "sentinel", masterName: "main", db: 2, addresses: [{ port: 26379 }, { port: 1 }] },
  ],
  ["rediss+cluster://a:1,b:2", { topology: "cluster", tls: true }],
])("%s is read", (text, expected) => expect(parseRedisUrl(text)).toMatchObject(expected));

test.each([
  "localhost:6379",
  "http://a",
  "redis://a,b",
  "redis://a:99999",
  "redis+sentinel://a",
  "redis+cluster://a/1",
  "redis://a?tls=1",
  "redis://:%@a",
  "redis://secret@a",
])("%s is refused", (text) => expect(parseRedisUrl(text)).toBeUndefined());
