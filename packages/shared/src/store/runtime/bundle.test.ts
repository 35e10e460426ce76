import { openStore } from "@belfry/tests/store";
import { afterAll, expect, inject, test } from "vitest";
import { shardScript } from "./script.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());

const USES_PART = '#!lua\nlocal part = require("part")\nreturn function(_, input) return part.answer(input) end';
const run = (part, input?) =>
  shardScript("whole", { modules: { whole: USES_PART, part } })(store, { queue: "q", partition: 0 }, input);

test.each([
  ["a fault", "local missing\nreturn missing.field"],
  ["a mistake of syntax", "\nreturn = 1"],
])("%s in a module names that module's file and line", async (_, part) => {
  await expect(run(part)).rejects.toThrow(/part\.lua:2\b/);
});

test("a command that fails names the file and line that sent it to the server", async () => {
  const place = store.redis.isOnDisk ? /redis-on-disk\.lua:\d+/ : /part\.lua:2\b/;
  await expect(run('\nredis.call("NONSENSE")')).rejects.toThrow(place);
});

test("a fault in a script names the script's file and line", async () => {
  await expect(run("return {}")).rejects.toThrow("whole.lua:3:");
});

test("modules that require each other are refused", async () => {
  await expect(run('return require("whole")')).rejects.toThrow("require each other: whole, part, whole");
});

test("a reply keeps empty lists, texts that look like them, and raw bytes", async () => {
  const echo = 'return { answer = function(input) input.raw = { "\\255\\0" } return input end }';
  const input = { list: [], text: "{} é \0", times: [1_798_573_269_398] };
  expect(await run(echo, input)).toEqual({ ...input, raw: [Buffer.from([255, 0])] });
});
