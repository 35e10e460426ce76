import { readFileSync } from "node:fs";
import { newNamespace } from "@belfry/tests/namespace";
import { openStore, SETS } from "@belfry/tests/store";
import fc from "fast-check";
import { afterAll, expect, inject, test } from "vitest";
import { Keys } from "./keys.ts";
import { MARK } from "./layout.ts";
import { loadScript, runOnShard } from "./script.ts";

const opened = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => opened.redis.close());

const [RUNNING, SUCCEEDED] = [2, 3];
const NOW_MS = Date.UTC(2030, 0, 1);
const SHARD = { queue: "q", partition: 0 };
const REAL = readFileSync(new URL("./first-attempt.lua", import.meta.url), "utf8");
const CLOCK = "return { nowMs = cjson.decode(ARGV[2]).nowMs }";
const PATHS = {
  // It counts its uses, so that the test cannot pass by never taking it.
  fast: REAL.replace(
    "local count = #ids + 1",
    'local count = #ids + 1 redis.call("HINCRBY", key.records .. "/uses", task.stateCode, 1)',
  ),
  general: REAL.replace(
    /return firstAttempt\s*$/,
    "firstAttempt.start = function() return false end firstAttempt.succeed = firstAttempt.start return firstAttempt",
  ),
};

function scriptsWith(firstAttempt) {
  const modules = { clock: CLOCK, "first-attempt": firstAttempt };
  const files = [
    "tasks/create",
    "tasks/move",
    "tasks/cancel",
    "tasks/redrive",
    "tasks/purge",
    "queues/copy",
    "dispatch/claim",
    "dispatch/start",
    "dispatch/finish",
    "dispatch/requeue",
    "dispatch/heartbeat",
    "open/take",
    "open/extend",
  ];
  return Object.fromEntries(
    files.map((file) => [
      file.split("/")[1],
      loadScript(new URL(`../${file}.lua`, import.meta.url), { acknowledges: false, modules }),
    ]),
  );
}

/** With repeats, as a batch may have. */
const ids = fc.array(fc.constantFrom("a", "b", "é"), { minLength: 1, maxLength: 6 });
const token = fc.constantFrom("token001", "token001", "token001", "token002");
const offsetMs = fc.constantFrom(-5000, -1, 0, 0, 0, 0, 1, 1500);
const seldom = (value) => fc.constantFrom(...Array(7), value);
const kind = fc.constantFrom(
  "succeeded",
  "succeeded",
  "succeeded",
  "succeeded",
  "retry",
  "released",
  "dead",
  "snoozed",
  "open",
);
const step = (weight, script, fields = {}) => ({
  weight,
  arbitrary: fc.record({ script: fc.constant(script), waitMs: fc.constantFrom(0, 1, 1000), ids, token, ...fields }),
});
const content = { tags: fc.constantFrom("", "x\ny"), payload: fc.string(), isLarge: seldom(true) };
const stepsOf = (pull) =>
  fc.array(
    fc.oneof(
      step(5, "create", { offsetMs, expiresAfterMs: seldom(2000), ...content }),
      step(1, "move", { offsetMs }),
      step(1, "cancel"),
      step(1, "redrive"),
      step(3, "purge"),
      step(1, "copy", {
        expiresAfterMs: fc.constantFrom(undefined, 1, 5000),
        spreadMs: seldom(10),
        retentionMs: seldom(1),
        hasOnSuccess: seldom(true),
        pull: fc.constant(pull),
      }),
      step(2, "claim"),
      step(6, pull ? "take" : "start", { leaseMs: fc.constantFrom(1, 5000), aheadMs: fc.constantFrom(0, 50) }),
      step(6, "finish", {
        kinds: fc.array(kind, { minLength: 6, maxLength: 6 }),
        areReports: pull ? fc.constant(true) : seldom(true),
        json: seldom("[1]"),
      }),
      step(1, "extend", { progress: seldom("2") }),
      step(2, "requeue"),
      step(1, "heartbeat"),
    ),
    { minLength: 40, maxLength: 60 },
  );

/** Everything that a script is given is fixed here, so both paths get the same. */
function argumentsOf(step, n, nowMs) {
  const { ids, token, offsetMs = 0, expiresAfterMs, isLarge, kinds, json, progress } = step;
  const request = {
    version: "version1",
    runAtMs: nowMs + offsetMs,
    delayMs: 0,
    force: true,
    replaces: n % 4 === 0,
    expiresAfterMs,
    payloadAt: isLarge && ids.length + 1,
    queueVersion: 1000,
  };
  const input = {
    leaseMs: 5000,
    ...step,
    nowMs,
    oldestMs: nowMs,
    version: n + 1,
    limit: 256,
    count: ids.length,
    dueByMs: nowMs,
    queueVersion: 1000,
    callBytes: 2 ** 20,
    extensions: ids.map((id) => ({ id, token, leaseMs: 5000, progress })),
    maxBytes: 2 ** 20,
    requests: ids.map((id) => ({ id, ...request })),
    leases: ids.map((id) => ({ id, token })),
    versions: ids.map(() => "version1"),
    results: ids.map((id, at) => ({
      id,
      token,
      kind: kinds?.[at],
      json: kinds?.[at] === "succeeded" ? json : undefined,
      leaseMs: 5000,
      waitMs: 0,
      reason: "refused",
      attempt: `[${n},1,200]`,
    })),
  };
  const contents = ids.map(() => `${String(n).padStart(10, "n").repeat(2)}${step.tags}\0\0${step.payload}`);
  return [input, [...contents, "a large payload"]];
}

async function contentsOf({ redis, keys }) {
  const read = (name, command, ...args) => redis.command("", command, keys.ofShard(SHARD, name), ...args);
  return Promise.all([
    read("records", "hgetall"),
    ...[...SETS, "tags", "heads", "deferred", "open_counts", "pull_due"].map((name) =>
      read(name, "zrange", 0, -1, "WITHSCORES"),
    ),
  ]);
}

const textOf = (value) =>
  Buffer.isBuffer(value)
    ? `"${value.toString("hex")}"`
    : typeof value === "object" && value
      ? `{${Object.entries(value).map(([name, item]) => `${name}:${textOf(item)}`)}}`
      : String(value);

test("a first attempt leaves the same bytes and answers by the fast path as by the general one", async () => {
  const scripts = Object.values(PATHS).map(scriptsWith);
  // By the state's code in the record.
  const uses = {
    [RUNNING]: 0,
    [SUCCEEDED]: 0,
    [RUNNING + MARK.isOpen]: 0,
    [SUCCEEDED + MARK.isReported]: 0,
  };
  async function play(all) {
    const stores = scripts.map(() => ({ ...opened, keys: new Keys(newNamespace(), 1) }));
    let nowMs = NOW_MS;
    for (const [n, step] of all.entries()) {
      nowMs += step.waitMs;
      const [fast, general] = await Promise.all(
        stores.map(async (store, path) => [
          await runOnShard(store, scripts[path][step.script], SHARD, ...argumentsOf(step, n, nowMs)),
          await contentsOf(store),
        ]),
      );
      expect(textOf(fast), `step ${n}`).toBe(textOf(general));
    }
    for (const code of Object.keys(uses))
      uses[code] += Number(
        await opened.redis.command("", "hget", `${stores[0].keys.ofShard(SHARD, "records")}/uses`, code),
      );
  }
  for (const pull of [undefined, true]) {
    const configure = { script: "copy", waitMs: 0, ids: [], pull };
    const property = fc.asyncProperty(stepsOf(pull), (steps) => play([configure, ...steps]));
    await fc.assert(property, { seed: 20_300_101, numRuns: 150 });
  }
  expect(Math.min(...Object.values(uses))).toBeGreaterThan(50);
});
