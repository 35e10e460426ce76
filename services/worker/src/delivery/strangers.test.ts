// A stranger's URL, with a resolver and listeners that are the test's own. No connection leaves the machine.
import { TargetGuard } from "@belfry/shared/platform";
import { startReceiver } from "@belfry/tests/receiver";
import { afterAll, expect, test } from "vitest";
import { Deliverer } from "./deliverer.ts";

const receiver = await startReceiver();
const addresses = { "hooks.example.com": ["127.0.0.1"] };
const resolve = async (host) => addresses[host] ?? Promise.reject(new Error("no such name"));
const newGuard = (allowed?) =>
  new TargetGuard({ namespace: "n", hasKafka: false, ownServers: () => [], resolve, allowed });
const guard = newGuard();
const deliverer = new Deliverer({ namespace: "n", guard }, { nowMs: Date.now, realMs: Date.now });
afterAll(() => deliverer.close().then(receiver.close));

const named = ({ url }, host = "hooks.example.com") => url.replace("127.0.0.1", host);

function deliver({ settings = {}, endpoint = undefined }) {
  const task = { id: "g\x1fa", webhookId: "w", runAtMs: 0, attemptsEnded: 0, spec: {}, payload: Buffer.alloc(0) };
  const started = { task, queueName: "q", queue: { settings, secrets: [] }, startedAtMs: 0 };
  return deliverer.deliver(
    { ...started, endpoint: endpoint && { target: endpoint, secrets: [] } },
    { maySend: () => true },
  );
}

test("a name that is public when it is set, and private at delivery, is refused at the connection", async () => {
  const target = receiver.target();
  const url = named(target, "turns.example.com");
  addresses["turns.example.com"] = ["93.184.215.14"];
  expect(await guard.refusal({ url }, ["public"])).toBeUndefined();
  addresses["turns.example.com"] = ["127.0.0.1"];
  const { verdict, attempt } = await deliver({ endpoint: { url } });
  expect([verdict, target.deliveries]).toEqual([{ kind: "dead", reason: "forbidden" }, []]);
  expect(attempt.error).toMatch(/not a public address.*allowedTargets/);
});

test("an endpoint cannot borrow the connection that a trusted target keeps open to the same host", async () => {
  const target = receiver.target();
  const url = named(target);
  expect((await deliver({ settings: { target: { url } } })).verdict.kind).toBe("succeeded");
  expect((await deliver({ endpoint: { url } })).verdict.reason).toBe("forbidden");
  expect((await deliver({ settings: { allowedTargets: ["127.0.0.0/8"] }, endpoint: { url } })).verdict.kind).toBe(
    "succeeded",
  );
  expect(target.deliveries).toHaveLength(2);
});

test("its token endpoint must be public too", async () => {
  const [target, tokens] = [receiver.target(), receiver.target()];
  const oauth2 = { tokenUrl: named(tokens), clientId: "a", clientSecret: "b" };
  const settings = { allowedTargets: ["public", "app.example.com"] };
  const { verdict } = await deliver({ settings, endpoint: { url: named(target, "app.example.com"), oauth2 } });
  expect([verdict.reason, tokens.deliveries]).toEqual(["forbidden", []]);
});

test("when it is set, every address must be public, and a name that has none must look so", async () => {
  addresses["mixed.example.com"] = ["93.184.215.14", "10.0.0.1"];
  const refusalOf = (host, by = guard) => by.refusal({ url: `https://${host}/` }, ["public"]);
  for (const host of ["mixed.example.com", "db.internal", "orders", "[::ffff:10.0.0.1]", "0x7f.1"])
    expect(await refusalOf(host), host).toMatch(/allowedTargets/);
  expect(await refusalOf("soon.example.com")).toBeUndefined();
  const narrow = newGuard({ hosts: [{ pattern: "*.example.org" }], ranges: [], topics: [] });
  expect(await refusalOf("soon.example.com", narrow)).toMatch(/BELFRY_ALLOWED_TARGETS/);
});
