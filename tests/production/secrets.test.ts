import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { selfSigned } from "@belfry/tests/certificates";
import { command } from "@belfry/tests/command";
import { startCollector, startTokenEndpoint } from "@belfry/tests/endpoints";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { startService } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { scratchDir } from "@belfry/tests/servers";
import { dumpOf } from "@belfry/tests/store";
import { until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, test } from "vitest";

const [OLD, NEW] = ["an old key that has some spaces in it", "n".repeat(32)];
const [dir, receiver] = [scratchDir(), await startReceiver()];
afterAll(() => [rmSync(dir, { recursive: true }), receiver.close()]);

async function refusal(env) {
  const service = await startService("standalone", env);
  await service.exited;
  return JSON.parse(service.output().match(/.*"level":"fatal".*/)[0]).msg;
}

test("no secret of a queue shows in a reply, log, span, export, audit entry, difference or dump", async () => {
  const [collector, { oauth2 }, { pem }] = [
    await startCollector(),
    await startTokenEndpoint(),
    await selfSigned(dir, "c"),
  ];
  const belfry = await ownBelfry({ ...collector.env, BELFRY_SECRETS_KEY: NEW, BELFRY_LOG_LEVEL: "debug" });
  const run = async (...args) => Object.values(await command(args, { BELFRY_URL: belfry.api.url }));
  const echo = receiver.target(
    ({ headers, response }) => void response.writeHead(500).end(`${headers.authorization} ${headers["x-key"]}`),
  );
  const target = { url: echo.url, headers: { "x-key": "a-header-value" }, oauth2 };
  const settings = { target, onFailure: { url: "https://127.0.0.1:1/", tls: pem }, retry: { maxAttempts: 1 } };
  writeFileSync(join(dir, "f.json"), JSON.stringify({ queues: { q: settings } }));
  const seen = [await run("apply", "-f", join(dir, "f.json"))];
  const queue = belfry.api.queue("q");
  const secrets = (await queue.send("POST", "/signing-secrets/rotate")).body.secrets;
  await queue.createAll([{ id: "dead" }, { id: "later", delay: "1h" }]);
  expect((await queue.reaches("dead", "dead")).history[0].response).toBe("Bearer ******** ********");
  await until(() => collector.spans.some(({ attributes }) => attributes["belfry.outcome"] === "dead"));

  for (const path of ["queues", "queues/q", "queues/q/tasks", "audit", "overview"])
    seen.push((await belfry.api.send("GET", `/v1/${path}`)).text);
  seen.push(await run("export", "-q", "q"), belfry.output(), collector.bodies, await dumpOf(belfry.env));
  const all = JSON.stringify(seen);
  expect(all).toMatch(/queue\.create.*secret\.rotate/s);
  for (const secret of [...secrets, "a-header-value", "token-1", "client's secret", pem.key.split("\n")[20]])
    expect(all).not.toContain(secret);
});

test("what is stored gets encrypted, a key can be changed and taken off, and a wrong one stops the start and kills no task", async () => {
  const target = receiver.target();
  const plain = await ownBelfry({});
  await plain.api.queue("q").configure({ target: { url: target.url, headers: { "x-key": "a-header-value" } } });
  const [secret] = await plain.api.queue("q").secrets();
  await plain.stop();
  const withKey = (BELFRY_SECRETS_KEY) => ({ ...plain.env, BELFRY_SECRETS_KEY });
  expect(await dumpOf(plain.env)).toContain("a-header-value");

  const sealed = await ownBelfry(withKey(OLD));
  await sealed.api.queue("q").create({ id: "a", delay: "1h", retry: { maxAttempts: 1 }, payload: 1 });
  await sealed.stop();
  expect(await dumpOf(plain.env)).not.toMatch(/a-header-value|whsec_/);
  expect(await refusal(withKey(""))).toMatch(/BELFRY_SECRETS_KEY is not set/);
  expect(await refusal(withKey(NEW))).toMatch(/BELFRY_SECRETS_KEY has no key that opens it/);
  expect(await refusal(withKey(`${OLD},short`))).toMatch(/BELFRY_SECRETS_KEY must be 32 characters/);

  await (await ownBelfry(withKey(`${NEW}, ${OLD}`))).stop();
  const changed = await ownBelfry(withKey(NEW));
  await changed.api.queue("q").move("a", { delay: "0s" });
  const [{ body, headers }] = await target.received();
  expect([headers["x-key"], new Webhook(secret).verify(body, headers)]).toEqual(["a-header-value", 1]);
  await changed.stop();
  await (await ownBelfry(withKey(`none,${NEW}`))).stop();
  expect(await dumpOf(plain.env)).toContain("a-header-value");
});

test("an endpoint that was set with no key is covered once there is one, as a task's own callback is", async () => {
  const [plain, target] = [await ownBelfry(), receiver.target()];
  const before = plain.api.queue("q");
  await before.configure({ allowedTargets: ["127.0.0.1"] });
  await before.send("PUT", "/groups/a", { target: { url: `${target.url}?in-a-url`, headers: { key: "in-a-header" } } });
  const [secret] = (await before.send("GET", "/groups/a/signing-secrets")).body.secrets;
  const [, queuesKey] = /headerKey\W+([\w-]{43})/.exec(await dumpOf(plain.env));
  await plain.stop();

  const sealed = await ownBelfry({ ...plain.env, BELFRY_SECRETS_KEY: NEW });
  const onSuccess = { url: target.url, headers: { key: "in-a-callback" } };
  await sealed.api.queue("q").create({ group: "a", payload: 1, onSuccess });
  const [delivery, callback] = await target.received(2);
  expect(new Webhook(secret).verify(delivery.body, delivery.headers)).toBe(1);
  expect([delivery.headers.key, callback.headers.key]).toEqual(["in-a-header", "in-a-callback"]);
  const dump = String(await dumpOf(plain.env));
  expect([secret, queuesKey, "in-a-url", "in-a-header", "in-a-callback"].filter((one) => dump.includes(one))).toEqual(
    [],
  );
});
