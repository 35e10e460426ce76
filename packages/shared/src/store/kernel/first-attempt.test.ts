import { newNamespace } from "@belfry/tests/namespace";
import { openStore, SETS } from "@belfry/tests/store";
import fc from "fast-check";
import { afterAll, expect, inject, test } from "vitest";
import { readLua } from "../lua-files.ts";
import { MARK } from "../runtime/constants.ts";
import { Keys } from "../runtime/keys.ts";
import { shardScript } from "../runtime/script.ts";

const opened = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => opened.redis.close());

const [RUNNING, SUCCEEDED] = [2, 3];
const NOW_MS = Date.UTC(2030, 0, 1);
const SHARD = { queue: "q", partition: 0 };
const CLOCK = "return { nowMs = tonumber(ARGV[#ARGV]), micros = 0 }";
const PATHS = {
  // It counts its uses, so that the test cannot pass by never taking it.
  fast: readLua("first-attempt").replaceAll(
    "  return bytes",
    '  redis.call("HINCRBY", tasks.shard.key.records .. "/uses", string.byte(bytes), 1) return bytes',
  ),
  general: "return { begin = function() end, succeed = function() end }",
};
/** Those whose input is a list, and the field of a step that has it. */
const LISTS = {
  create: "requests",
  move: "requests",
  cancel: "requests",
  redrive: "requests",
  purge: "requests",
  extend: "extensions",
};

function scriptsWith(firstAttempt) {
  const modules = { clock: CLOCK, "first-attempt": firstAttempt };
  const names = [...Object.keys(LISTS), "copy", "claim", "start", "finish", "requeue", "heartbeat", "take"];
  return Object.fromEntries(names.map((name) => [name, shardScript(name, { modules })]));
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
    needsNoCopy: true,
  };
  const input = {
    leaseMs: 5000,
    ...step,
    isTake: step.script === "take" || undefined,
    oldestMs: nowMs,
    version: n + 1,
    count: ids.length,
    dueByMs: nowMs,
    priority: 3,
    queueVersion: 1000,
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
  const attached = step.script === "copy" ? [JSON.stringify(input)] : [...contents, "a large payload"];
  return [input[LISTS[step.script]] ?? input, [...attached, nowMs]];
}

async function contentsOf({ redis, keys }) {
  const read = (name, command, ...args) => redis.command("", command, keys.ofShard(SHARD, name), ...args);
  return Promise.all([
    read("records", "hgetall"),
    ...[...SETS, "tags", "timers", "deferred", "open_counts", "pull_due"].map((name) =>
      read(name, "zrange", 0, -1, "WITHSCORES"),
    ),
  ]);
}

const textOf = (value) =>
  Buffer.isBuffer(value)
    ? `"${value.toString("hex")}"`
    : typeof value === "object" && value
      ? `{${Object.entries(value)
          .sort()
          .map(([name, item]) => `${name}:${textOf(item)}`)}}`
      : String(value);

test("a first attempt leaves the same bytes and answers by the fast path as by the general one", async () => {
  const scripts = Object.values(PATHS).map(scriptsWith);
  // By the state's code in the record.
  const uses = {
    [RUNNING]: 0,
    [SUCCEEDED]: 0,
    [RUNNING + MARK.isOpenAttempt]: 0,
    [SUCCEEDED + MARK.isReported]: 0,
  };
  async function play(all) {
    const stores = scripts.map(() => ({ ...opened, keys: new Keys(newNamespace(), 1) }));
    for (const { keys } of stores)
      await opened.redis.command("", "hset", keys.ofPartition(0, "queue_copies"), "*", "0 running");
    let nowMs = NOW_MS;
    for (const [n, step] of all.entries()) {
      nowMs += step.waitMs;
      const [fast, general] = await Promise.all(
        stores.map(async (store, path) => [
          await scripts[path][step.script](store, SHARD, ...argumentsOf(step, n, nowMs)),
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
