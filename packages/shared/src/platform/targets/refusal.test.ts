import { expect, test } from "vitest";
import { parseAllowList } from "./allow-list.ts";
import { addressOf, ForbiddenTarget, TargetGuard } from "./guard.ts";
import { refuseHost, refuseTopic } from "./refusal.ts";

// These are decisions only. Nothing here opens a connection or asks DNS.
const rules = {
  ownServers: [
    { host: "127.0.0.1", port: 6379 },
    { host: "kafka", port: 9092 },
    { host: "10.0.0.5", port: 2379 },
  ],
  localAddresses: ["192.0.2.7"],
};
const refuse = (url, more = {}, resolved?) => refuseHost({ ...rules, ...more }, addressOf(new URL(url)), resolved);

test.each([
  "http://169.254.169.254/",
  "http://2852039166/",
  "http://0xa9.0xfe.0xa9.0xfe/",
  "http://0251.0376.1.1/",
  "http://[::ffff:169.254.169.254]/",
  "http://[64:ff9b::a9fe:a9fe]/",
  "http://[2002:a9fe:a9fe::]/",
  "http://[fe80::1]/",
  "http://[fd00:ec2::254]/",
  "http://100.100.100.200/",
  "http://Metadata.Google.Internal./",
])("%s is refused, even when the allow-list has it", (url) => {
  expect(refuse(url)).toMatch(/metadata/);
  expect(refuse(url, { allowed: parseAllowList(["*", "0.0.0.0/0", "::/0"]) })).toMatch(/metadata/);
});

test.each([
  "localhost:6379",
  "x.localhost:6379",
  "127.9.9.9:6379",
  "0.0.0.0:6379",
  "[::1]:6379",
  "192.0.2.7:6379",
  "KAFKA.:9092",
  "[::ffff:10.0.0.5]:2379",
])("%s is one of Belfry's own servers", (host) => expect(refuse(`http://${host}/`)).toMatch(/own servers/));

test.each(["localhost:3000", "10.0.0.5:8080", "kafka:8080", "example.com:6379", "[::1]:80"])(
  "%s may be called",
  (host) => expect(refuse(`http://${host}/`)).toBeUndefined(),
);

test("one bad address among a name's refuses it", () => {
  expect(refuse("http://a.test/", {}, ["192.0.2.1", "169.254.0.1"])).toMatch(/metadata/);
  expect(refuse("http://a.test:2379/", {}, ["10.0.0.5"])).toMatch(/own servers/);
});

test("an allow-list admits its names, ports, ranges and topics, and nothing else", () => {
  const allowed = parseAllowList(["*.example.com", "api.test:8443", "10.1.0.0/16", "[::1]:81", "topic:orders-*"]);
  const admits = (url, resolved = ["192.0.2.1"]) => refuse(url, { allowed }, resolved) === undefined;
  expect(
    ["https://a.b.example.com", "https://API.test:8443", "http://10.1.2.3", "http://[::1]:81"].filter(
      (url) => !admits(url),
    ),
  ).toEqual([]);
  expect(
    [
      "https://example.com",
      "https://badexample.com",
      "https://a.example.com.test",
      "https://api.test",
      "http://10.2.0.1",
      "http://[::1]",
    ].filter((url) => admits(url)),
  ).toEqual([]);
  expect([admits("http://x.test", ["10.1.0.1"]), admits("http://x.test", ["10.1.0.1", "10.2.0.1"])]).toEqual([
    true,
    false,
  ]);
  expect(["orders-eu", "billing"].map((topic) => refuseTopic(topic, "belfry", { allowed }) === undefined)).toEqual([
    true,
    false,
  ]);
});

test.each(["10.0.*", "10.0.0.0/33", "http://example.com", "topic:"])("the entry %s is unreadable", (entry) =>
  expect(parseAllowList([entry])).toEqual({ unreadable: entry }),
);

test.each(["belfry.ready", "belfry.dead", "__consumer_offsets"])("the topic %s is refused", (topic) =>
  expect(refuseTopic(topic, "belfry", { allowed: parseAllowList(["topic:*"]) })).toMatch(/own topics/),
);

test("a name that passed at creation is refused once it resolves to a forbidden address", async () => {
  const names = { "hook.test": ["169.254.169.254"], "alias.test": ["10.0.0.9"], redis: ["10.0.0.9"] };
  const guard = new TargetGuard({
    namespace: "belfry",
    hasKafka: false,
    ownServers: () => [{ host: "redis", port: 6379 }],
    resolve: async (host) => names[host],
  });
  expect(await guard.refusal({ url: "http://hook.test/" })).toBeUndefined();
  await expect(guard.addressesToCall({ host: "hook.test", port: 80 })).rejects.toThrow(ForbiddenTarget);
  await expect(guard.addressesToCall({ host: "alias.test", port: 6379 })).rejects.toThrow(/own servers/);
  expect(await guard.addressesToCall({ host: "alias.test", port: 80 })).toEqual(["10.0.0.9"]);
});
