import { once } from "node:events";
import { rmSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { selfSigned, signedBy } from "@belfry/tests/certificates";
import { startTlsReceiver, startTokenEndpoint } from "@belfry/tests/endpoints";
import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { newNamespace } from "@belfry/tests/namespace";
import { BELFRY, startProcess } from "@belfry/tests/processes";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { scratchDir } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const dir = scratchDir();
afterAll(() => rmSync(dir, { recursive: true }));
const root = await selfSigned(dir, "root");
const ONCE = { retry: { maxAttempts: 1 } };

/** Sends tasks to a target, and answers the errors of those that failed. */
async function errorsAt(target, count = 1) {
  const queue = await belfry.queue(undefined, { target, ...ONCE });
  await queue.createAll(range(count).map(() => ({ payload: 1 })));
  await queue.counted({ scheduled: 0, running: 0 });
  return (await queue.list("state=dead")).map(({ history }) => history[0].error);
}

test.each([
  ["basic", `Basic ${btoa("belfry:ab%2Bcd%3D")}`, {}],
  ["basic-raw", `Basic ${btoa("belfry:ab+cd=")}`, {}],
  ["form", undefined, { client_id: "belfry", client_secret: "ab+cd=" }],
])("a token is asked for with the auth %s and with further fields", async (auth, authorization, login) => {
  const { oauth2, requests } = await startTokenEndpoint();
  const params = { resource: "https://api.example.com/?a=b&c" };
  const target = { url: belfry.receiver.target().url, oauth2: { ...oauth2, clientSecret: "ab+cd=", auth, params } };
  expect(await errorsAt(target)).toEqual([]);
  expect(requests).toEqual([{ authorization, form: { grant_type: "client_credentials", ...params, ...login } }]);
});

test("a further field cannot take the place of the client's secret, which is masked", async () => {
  const { oauth2 } = await startTokenEndpoint();
  const target = { url: "http://127.0.0.1:1/", oauth2: { ...oauth2, params: { client_secret: "x" } } };
  expect(refusedFields(await belfry.api.queue("none").configure({ target }))).toEqual(["target.oauth2.params"]);
});

test("an intermediate authority is trusted without its root, and nothing else that the root signed is", async () => {
  const intermediate = await signedBy(root, dir, "intermediate");
  const [under, beside] = [await signedBy(intermediate, dir, "under"), await signedBy(root, dir, "beside")];
  const tls = { ca: intermediate.pem.cert };
  expect(await errorsAt({ url: (await startTlsReceiver(under.pem)).url, tls })).toEqual([]);
  expect(await errorsAt({ url: (await startTlsReceiver(beside.pem)).url, tls })).toHaveLength(1);
});

test.each([
  ["only HTTP/2", false, "2.0"],
  ["both", true, "1.1"],
])("a target that speaks %s gets its deliveries", async (_, allowHTTP1, version) => {
  const seen = [];
  const server = createSecureServer({ ...root.pem, allowHTTP1 }, (request, response) =>
    request.on("data", (body) => seen.push(`${request.httpVersion} ${body}`)).on("end", () => response.end()),
  ).on("secureConnection", (socket) => onTestFinished(() => void socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const target = { url: `https://127.0.0.1:${server.address().port}/`, tls: { ca: root.pem.ca } };
  expect([await errorsAt(target, 30), seen]).toEqual([[], Array(30).fill(`${version} 1`)]);
});

test("a worker with few files fits its slots to them, so a host that hangs kills no other's tasks", async () => {
  const [others, env] = [await startReceiver(), { BELFRY_REDIS_URL: inject("servers").BELFRY_REDIS_URL }];
  onTestFinished(others.close);
  const args = ["-c", 'ulimit -n 256; exec "$@"', "sh", process.execPath, BELFRY, "standalone"];
  const worker = await startProcess("sh", args, { ...env, BELFRY_NAMESPACE: newNamespace() });
  onTestFinished(() => worker.stop("SIGKILL"));
  const { api, output } = await worker.ready();
  const [stuck, healthy, hanging] = [api.queue("stuck"), api.queue("healthy"), others.target(hang)];
  await stuck.createAll(range(300).map(() => ({ target: { url: hanging.url }, timeout: "5m", ...ONCE })));
  await hanging.received(32);
  const task = { target: { url: belfry.receiver.target().url }, ...ONCE };
  await healthy.createAll(range(50).map(() => task));
  await healthy.counted({ scheduled: 0, running: 0 });
  expect([(await healthy.counts()).dead, (await stuck.counts()).dead]).toEqual([0, 0]);
  expect(output()).toMatch(/at most 128 attempts at once, because it may open only 256 files/);
});
