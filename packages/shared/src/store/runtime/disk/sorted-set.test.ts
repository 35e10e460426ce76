import { startLoneRedis } from "@belfry/tests/servers";
import { openStore } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";

const servers = [await startLoneRedis([], "memory"), await startLoneRedis([], "disk")];
const stores = await Promise.all(servers.map(({ env }) => openStore(env.BELFRY_REDIS_URL)));
afterAll(async () => {
  for (const store of stores) store.redis.close();
  await Promise.all(servers.map((server) => server.stop()));
});

const asText = (reply) => (Array.isArray(reply) ? reply.map(asText) : Buffer.isBuffer(reply) ? String(reply) : reply);

let sets = 0;
async function expectSameAnswers(name, commands) {
  const key = `set${sets++}/${name}`;
  for (const [command, ...args] of [...commands, ["zrange", 0, -1, "WITHSCORES"], ["zcard"], ["exists"]]) {
    const replies = stores.map(({ redis }) => redis.command(key, command, key, ...args).then(asText));
    const [inMemory, onDisk] = await Promise.all(replies);
    expect(onDisk, `${command} ${args.slice(0, 8)}`).toEqual(inMemory);
  }
}

const tuple = (...parts) => fc.tuple(...parts.map((part) => (part instanceof fc.Arbitrary ? part : fc.constant(part))));
const command = (...parts) => tuple(...parts).map((all) => all.flat(2));
const oneOf = fc.constantFrom;
const some = (item) => fc.array(item, { minLength: 1, maxLength: 60, size: "max" });
const limit = oneOf([], ["LIMIT", 0, 1], ["LIMIT", 0, 7], ["LIMIT", 3, 90]);
const holds = (name, commands) =>
  fc.assert(
    fc.asyncProperty(fc.array(commands, { maxLength: 120, size: "max" }), (all) => expectSameAnswers(name, all)),
    { seed: 1, numRuns: 25, endOnFailure: true },
  );

test("a set by score answers on disk as Redis does, across its front and its back", () => {
  const member = fc.nat(900).map((n) => (n % 7 === 0 ? `é${n}` : `m${n}`));
  const score = fc.oneof(
    fc.integer({ min: -3, max: 40 }).map((n) => n * 450_000),
    oneOf(0, 5, 1_798_555_152_830_123),
  );
  const bound = fc.oneof(
    score,
    score.map((value) => `(${value}`),
  );
  const [least, most] = ["-inf", "+inf"].map((end) => fc.oneof(bound, oneOf(end)));
  const flags = oneOf([], [], ["NX"], ["XX"], ["GT"], ["LT", "CH"]);
  const rank = fc.integer({ min: -300, max: 300 });
  return holds(
    "running",
    fc.oneof(
      { weight: 6, arbitrary: command("zadd", flags, some(tuple(score, member))) },
      // One at a time, the front soon gives way to the back.
      { weight: 3, arbitrary: command("zadd", flags, score, member) },
      command("zrem", some(member)),
      command("zpopmin", fc.integer({ min: 1, max: 80 })),
      command("zincrby", oneOf(-450_000, 1), member),
      command("zmscore", some(member)),
      command("zscore", member),
      command("zrange", rank, rank, oneOf([], ["REV"], ["WITHSCORES"])),
      command("zrange", least, most, "BYSCORE", limit, "WITHSCORES"),
      command("zrange", most, least, "BYSCORE", "REV", limit),
      command("zremrangebyscore", "-inf", oneOf(-450_000, 5)),
      command("zremrangebyrank", 0, oneOf(3, -150)),
    ),
  );
});

test.each([
  ["tags", "\0"],
  ["group_lines", "\x1f"],
])("%s answers on disk as Redis does, within a section and across them", (name, separator) => {
  const section = oneOf("", "a", "a", "a", "a", "a b", "ab", "é");
  const member = tuple(section, fc.nat(600)).map((parts) => parts.join(separator));
  const next = String.fromCharCode(separator.charCodeAt(0) + 1);
  const edge = fc.oneof(
    member,
    tuple(section, oneOf("", separator, next)).map((parts) => parts.join("")),
  );
  const bound = tuple(oneOf("[", "("), edge).map((parts) => parts.join(""));
  return holds(
    name,
    fc.oneof(
      { weight: 3, arbitrary: command("zadd", some(tuple(0, member))) },
      { weight: 2, arbitrary: command("zadd", 0, member) },
      command("zrem", some(member)),
      command("zscore", member),
      {
        weight: 3,
        arbitrary: command("zrange", fc.oneof(bound, oneOf("-")), fc.oneof(bound, oneOf("+")), "BYLEX", limit),
      },
      section.map((one) => ["zlexcount", `[${one}${separator}`, `(${one}${next}`]),
    ),
  );
});

test("the largest batch of tags goes in, and comes out", () => {
  const members = range(2048).map((n) => `tag\0q\0${n}`);
  const others = range(100).map((n) => `${n}\0q\0${n}`);
  return expectSameAnswers("tags", [
    ["zadd", ...[...members, ...others].flatMap((member) => [0, member])],
    ["zrange", "-", "+", "BYLEX"],
    ["zrem", ...members, ...others],
  ]);
});
