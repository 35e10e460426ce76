// What makes the kernel a kernel: few places do each thing, and a rule needs no other.
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { members, openStore, put } from "@belfry/tests/store";
import { afterAll, expect, inject, test } from "vitest";
import { readLua } from "../lua-files.ts";
import { readTask } from "../ops/tasks/read.ts";
import { shardScript } from "../runtime/script.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());

const ROOT = new URL("../", import.meta.url);
const SOURCES = readdirSync(ROOT, { recursive: true })
  .filter((path) => path.endsWith(".lua") && !/^(runtime\/disk|format)\//.test(path))
  .map((path) => ({ path, text: readFileSync(new URL(path, ROOT), "utf8") }));
const filesWith = (pattern) => SOURCES.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

test("one function begins attempts, and one module files ids in sets", () => {
  expect(filesWith(/task\.inAttempt\b[^=\n]* = true|task\.state\b[^=\n]* = "running"/)).toEqual([
    "kernel/attempts.lua",
  ]);
  const sets = "due|claimed|lines|parked|lined_up|running|succeeded|dead|cancelled|expired";
  const writes = new RegExp(
    `("Z(ADD|REM|POPMIN)", |sorted\\.put\\(|server\\.remove\\()(shard\\.)?key(\\[|\\.(${sets})\\b)`,
  );
  expect(filesWith(writes)).toEqual(["kernel/filing.lua"]);
});

test("no rule requires another", () => {
  const names = [...readLua("rules").matchAll(/require\("(\w+)"\)/g)].map(([, name]) => name);
  const requiresRule = new RegExp(`require\\("(${names.join("|")})"\\)`);
  const inRules = filesWith(requiresRule).filter((path) => path.startsWith("rules/"));
  expect([names.length, inRules.map((path) => basename(path))]).toEqual([12, ["rules.lua"]]);
});

test("a new rule is one file and one line, and holds for pushed and pulled tasks", async () => {
  const OPENS_AT_MS = Date.UTC(2090, 0, 1);
  const modules = {
    rules: readLua("rules").replace('    require("expiry"),', '    require("closed"),\n$&'),
    closed: `return { ask = function(_, task) if task.id == "held" then return "time", "closed", ${OPENS_AT_MS} end end }`,
  };
  const request = {
    token: "token001",
    leaseMs: 1000,
    oldestMs: 0,
    priority: 3,
    count: 9,
    dueByMs: OPENS_AT_MS,
    maxBytes: 1e6,
  };
  for (const [script, pull] of [["start"], ["take", true]]) {
    const shard = { queue: script, partition: 0 };
    const copy = { version: 1, pull };
    await shardScript("copy")(store, shard, copy, [JSON.stringify(copy)]);
    const versions = [(await put(store, shard, "free")).task.version, (await put(store, shard, "held")).task.version];
    const input = { ...request, ids: ["free", "held"], versions, isTake: pull, queueVersion: 1 };
    await shardScript(script, { modules })(store, shard, input);

    const key = store.keys.ofShard(shard, "due");
    expect((await store.redis.command(key, "zrange", key, 0, -1, "WITHSCORES")).join()).toBe(`held,${OPENS_AT_MS}`);
    expect(await members(store, shard, "running")).toEqual(["free"]);
    expect(await readTask(store, { queue: script, id: "held" })).toMatchObject({
      state: "scheduled",
      waitsOn: "closed",
    });
  }
});
