import { rmSync } from "node:fs";
import { selfSigned } from "@belfry/tests/certificates";
import { command } from "@belfry/tests/command";
import { startHttpProxy, startTlsReceiver, startTokenEndpoint } from "@belfry/tests/endpoints";
import { QUICK_RETRY, refusedFields, useBelfry } from "@belfry/tests/fixture";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { scratchDir } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { afterAll, expect, test } from "vitest";

const belfry = useBelfry("standalone");
const dir = scratchDir();
afterAll(() => rmSync(dir, { recursive: true }));
const [server, client, stranger] = [
  await selfSigned(dir, "server"),
  await selfSigned(dir, "client"),
  await selfSigned(dir, "stranger"),
];
const tls = { ca: server.pem.ca, cert: client.pem.cert, key: client.pem.key };
const ONCE = { retry: { maxAttempts: 1 } };

async function queueWith(credentials, answer?, settings = {}) {
  const queue = await belfry.queue(answer, { retry: QUICK_RETRY, ...settings });
  const reply = await queue.configure({ target: { url: queue.target.url, ...credentials } }, "PATCH");
  expect(reply.status, reply.text).toBe(200);
  return queue;
}
const tokensOf = ({ target }) => target.deliveries.map(({ headers }) => headers.authorization);

async function failureIn(queue, task = {}) {
  const { id } = (await queue.create(task)).body;
  const { history, endReason } = await queue.reaches(id, "dead");
  return { ...history[0], endReason };
}

test("a thousand deliveries use one token, and a task with its own target gets none", async () => {
  const { oauth2, requests } = await startTokenEndpoint();
  const queue = await queueWith({ oauth2: { ...oauth2, scope: "a b", audience: "orders" } });
  await queue.createAll(range(1000).map(() => ({})));
  await queue.counted({ succeeded: 1000 });
  expect(new Set(tokensOf(queue))).toEqual(new Set(["Bearer token-1"]));
  expect(requests).toEqual([
    {
      form: { grant_type: "client_credentials", scope: "a b", audience: "orders" },
      authorization: `Basic ${btoa("belfry:the%20client's%20secret%2B")}`,
    },
  ]);

  await queue.create({ target: { url: queue.target.url } });
  await queue.counted({ succeeded: 1001 });
  expect(tokensOf(queue).at(-1)).toBeUndefined();
  expect(refusedFields(await queue.create({ target: { url: queue.target.url, oauth2 } }))).toEqual(["target.oauth2"]);
});

test("a token is fetched again after a 401, and the refused one is not in the history", async () => {
  const { oauth2 } = await startTokenEndpoint();
  const answer = ({ headers, response }) =>
    headers.authorization === "Bearer token-1" ? void response.writeHead(401).end("token-1 is revoked") : 200;
  const queue = await queueWith({ oauth2 }, answer);
  await queue.create({ id: "a" });
  expect((await queue.reaches("a", "succeeded")).history[0].response).toBe("******** is revoked");
  expect(tokensOf(queue)).toEqual(["Bearer token-1", "Bearer token-2"]);
});

test("an endpoint that wants the secret in the form gets it there, also for onSuccess", async () => {
  const answer = ({ form }) => (form.client_secret ? undefined : [401, '{"error":"invalid_client"}']);
  const [{ oauth2, requests }, callback] = [await startTokenEndpoint({ answer }), belfry.receiver.target()];
  const queue = await belfry.queue(undefined, { onSuccess: { url: callback.url, oauth2 } });
  await queue.create({});
  expect((await callback.received())[0].headers.authorization).toBe("Bearer token-1");
  expect(requests.at(-1)).toMatchObject({ form: { client_secret: oauth2.clientSecret }, authorization: undefined });
});

test.each([
  [
    ({ form }) => [400, `no client with ${form.client_secret}`],
    /answered 400: no client with undefined, and then 400: no client with \*+$/,
  ],
  [() => [302, "moved"], /answered 302: moved$/],
  [() => [200, '{"token":"hush"}'], /answer is not JSON with an access_token$/],
  [() => [200, '{"access_token":"a\\r\\nb: c"}'], /answer is not JSON with an access_token$/],
])("a token endpoint's failure shows in the history, and the target is not called (%#)", async (answer, error) => {
  const queue = await queueWith({ oauth2: (await startTokenEndpoint({ answer })).oauth2 }, undefined, ONCE);
  expect((await failureIn(queue)).error).toMatch(error);
  expect(queue.target.deliveries).toEqual([]);
});

test("a token endpoint obeys the guards on targets, in the api and in a worker", async () => {
  const [{ oauth2, requests }, { url }] = [await startTokenEndpoint(), belfry.receiver.target()];
  const env = { BELFRY_ALLOWED_TARGETS: `127.0.0.1:${belfry.receiver.port}` };
  const lenient = await ownBelfry({});
  await lenient.api.queue("q").configure({ target: { url, oauth2 } });
  await lenient.stop();
  const queue = (await ownBelfry({ ...lenient.env, ...env })).api.queue("q");
  expect(refusedFields(await queue.configure({ target: { url, oauth2 } }))).toEqual(["target.oauth2.tokenUrl"]);
  expect(await failureIn(queue)).toMatchObject({
    endReason: "forbidden",
    error: expect.stringMatching(/^the token endpoint/),
  });
  expect(requests).toEqual([]);
});

test("a receiver that demands a certificate gets its delivery, and no other queue or task can borrow the connection", async () => {
  const { url, clients } = await startTlsReceiver(server.pem, client.pem.ca);
  const files = ["--tls-ca", server.ca, "--tls-cert", client.cert, "--tls-key", client.key];
  const { json } = await command(["queues", "set", "mutual", "--url", url, ...files, "--max-attempts", "1", "--json"], {
    BELFRY_URL: belfry.api.url,
  });
  expect(json.target.tls).toEqual({ ...tls, key: "********" });
  const mutual = belfry.api.queue("mutual");
  const borrowers = [
    [await belfry.queue(undefined, { target: { url, tls: { ca: tls.ca } }, ...ONCE })],
    [await belfry.queue(undefined, { target: { url }, ...ONCE })],
    [mutual, { target: { url } }],
  ];
  for (const [index, [queue, task]] of borrowers.entries()) {
    // Each time, a connection with the certificate has just become free.
    await mutual.create({ id: index });
    await mutual.reaches(index, "succeeded");
    expect((await failureIn(queue, task)).status).toBeUndefined();
  }
  expect(clients).toEqual(["client", "client", "client"]);
});

test("credentials that cannot work are a 400 that names the field, and repeats no value", async () => {
  const [queue, url] = [await belfry.queue(), "https://127.0.0.1:1/"];
  const oauth2 = { tokenUrl: url, clientId: "c", clientSecret: "hush" };
  for (const [target, field, why] of [
    [{ tls: { ...tls, cert: tls.cert.replace(/\n.{64}/, "") } }, "tls.cert", /not a well-formed certificate/],
    [{ tls: { ca: tls.ca + tls.ca.slice(0, 200) } }, "tls.ca", /not a well-formed certificate/],
    [{ tls: { ca: "/etc/ca.pem" } }, "tls.ca", /not the path/],
    [{ tls: { ...tls, key: stranger.pem.key } }, "tls.key", /does not match the certificate/],
    [{ tls: { ...tls, key: tls.cert } }, "tls.key", /not a well-formed private key/],
    [{ tls: { ...tls, cert: tls.cert + tls.key } }, "tls.cert", /has a private key in it/],
    [{ tls: { ...tls, key: "********" } }, "tls.key", /mask/],
    [{ tls: { cert: tls.cert } }, "tls.key", /required with cert/],
    [{ tls, url: "http://127.0.0.1:1/" }, "tls", /https/],
    [{ oauth2: { ...oauth2, clientSecret: "********" } }, "oauth2.clientSecret", /mask/],
    [{ oauth2, headers: { Authorization: "hush" } }, "oauth2", /Authorization/],
  ]) {
    const reply = await queue.configure({ target: { url, ...target } });
    expect([refusedFields(reply), reply.body.detail]).toEqual([[`target.${field}`], expect.stringMatching(why)]);
    expect(reply.text).not.toMatch(/hush|MII/);
  }
  for (const ca of [
    `\ufeff# Ours\r\n${tls.ca.replaceAll("\n", "\r\n")}`,
    tls.ca.replaceAll("\n", "\\n"),
    tls.ca.replace(/^/gm, "  "),
  ])
    expect((await queue.configure({ target: { url, tls: { ca } } })).body.target.tls).toEqual({ ca: tls.ca });
});

test("a proxy carries http, https and token requests, but not those of hosts that bypass it or are refused", async () => {
  const proxy = await startHttpProxy("me:p@ss");
  const [secure, plain, { oauth2 }] = [
    await startTlsReceiver(server.pem, client.pem.ca),
    belfry.receiver.target(),
    await startTokenEndpoint(),
  ];
  const { api, env } = await ownBelfry({
    BELFRY_DELIVERY_PROXY: `http://me:p%40ss@127.0.0.1:${proxy.port}`,
    BELFRY_DELIVERY_NO_PROXY: ".example.com, localhost",
  });
  async function deliver(target) {
    const queue = api.queue(`q${proxy.seen.length}`);
    await queue.configure({ target, ...ONCE });
    const { id } = (await queue.create({})).body;
    return until(async () => (await queue.get(id)).body.history?.[0]);
  }

  expect((await deliver({ url: plain.url.replace("127.0.0.1", "localhost") })).status).toBe(200);
  expect((await deliver({ url: plain.url, oauth2 })).status).toBe(200);
  expect((await deliver({ url: secure.url, tls })).status).toBe(200);
  expect((await deliver({ url: "https://127.0.0.1:1/" })).error).toBe("the proxy answered 502 to a tunnel");
  expect(proxy.seen).toEqual([
    `POST ${oauth2.tokenUrl}`,
    `POST ${plain.url}`,
    `CONNECT 127.0.0.1:${secure.port}`,
    "CONNECT 127.0.0.1:1",
  ]);
  expect([secure.clients, plain.deliveries[1].headers.host]).toEqual([["client"], new URL(plain.url).host]);
  const redis = `http://127.0.0.1:${new URL(env.BELFRY_REDIS_URL).port}/`;
  expect(refusedFields(await api.queue("r").configure({ target: { url: redis } }))).toEqual(["target"]);
});
