import { expect, test } from "vitest";
import { parseAllowList } from "./allow-list.ts";
import { ForbiddenTarget, TargetGuard } from "./guard.ts";
import { bypasses } from "./proxy.ts";

test.each([
  ["example.com", "example.com", true],
  ["example.com", "api.Example.com.", true],
  ["example.com", "badexample.com", false],
  [".internal", "a.internal", true],
  ["*.internal:8080", "a.internal", false],
  ["10.0.0.0/8", "10.1.2.3", true],
  ["10.0.0.0/8", "::1", false],
  ["*", "10.1.2.3", true],
])("the entry %s lets %s bypass the proxy: %s", (entry, host, expected) => {
  expect(bypasses({ origin: "", bypass: parseAllowList([entry]) }, { host, port: 443 })).toBe(expected);
});

test("behind a proxy a name is judged by its addresses where it has some, and by itself where it has none", async () => {
  const addresses = { "redis.test": ["10.0.0.5"], "fine.test": ["10.0.0.6"] };
  const guardWith = (allowed?) =>
    new TargetGuard({
      namespace: "t",
      hasKafka: false,
      allowed: allowed && parseAllowList(allowed),
      ownServers: () => [{ host: "10.0.0.5", port: 6379 }],
      resolve: async (host) => addresses[host] ?? Promise.reject(new Error("ENOTFOUND")),
    });
  const check = (host, allowed?) => guardWith(allowed).checkBehindProxy({ host, port: 6379 });
  await Promise.all([check("fine.test"), check("unknown.test"), check("unknown.test", ["*.test"])]);
  await expect(check("redis.test")).rejects.toThrow(ForbiddenTarget);
  await expect(check("unknown.test", ["other.test"])).rejects.toThrow(ForbiddenTarget);
  await expect(check("unknown.test", ["10.0.0.0/8"])).rejects.toThrow("ENOTFOUND");
});
