import { readFileSync } from "node:fs";
import { openStore } from "@belfry/tests/store";
import { afterAll, expect, inject, test } from "vitest";
import { loadScript, runOnShard } from "./script.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());

const RELEASE = new URL("../dispatch/release.lua", import.meta.url);
const release = (modules) =>
  runOnShard(store, loadScript(RELEASE, { acknowledges: false, modules }), { queue: "q", partition: 0 }, {});

test.each([
  ["a fault", "local missing\nreturn missing.field"],
  ["a mistake of syntax", "\nreturn = 1"],
])("%s in a module names that module's file and line", async (_, windows) => {
  await expect(release({ windows })).rejects.toThrow(/windows\.lua:2\b/);
});

test("a command that fails names the file and line that sent it to the server", async () => {
  const place = store.redis.isOnDisk ? /redis-on-disk\.lua:\d+/ : /windows\.lua:2\b/;
  await expect(release({ windows: '\nredis.call("NONSENSE")' })).rejects.toThrow(place);
});

test("a fault in a script names the script's file and line", async () => {
  const line =
    1 +
    readFileSync(RELEASE, "utf8")
      .split("\n")
      .findIndex((text) => text.includes("windows.read()"));
  await expect(release({ windows: "return {}" })).rejects.toThrow(`release.lua:${line}:`);
});
