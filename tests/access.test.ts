import { useBelfry } from "@belfry/tests/fixture";
import { describe, expect, test } from "vitest";

const ADMIN_KEY = "admin-key-for-these-tests";

describe("with an admin key", () => {
  const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: ADMIN_KEY, BELFRY_LOG_LEVEL: "debug" });
  const newKey = async (access, queues = ["billing-*"]) =>
    (await belfry.admin.send("POST", "/v1/keys", { name: "n", queues, access })).body;

  test("every route under /v1 needs a key or a token, and the probes and the schema need none", async () => {
    const { paths } = (await belfry.api.send("GET", "/openapi.json")).body;
    const { secret } = await newKey("manage", ["*"]);
    const forged = secret.slice(0, -1) + (secret.endsWith("0") ? "1" : "0");
    for (const [path, methods] of Object.entries(paths)) {
      const body = path.startsWith("/v1/attempts/") ? { token: secret } : undefined;
      for (const method of Object.keys(methods)) {
        for (const client of [belfry.api, belfry.api.as("wrong"), belfry.api.as(forged)]) {
          const reply = await client.send(method.toUpperCase(), path.replace(/\{\w+\}/g, "x"), body);
          expect([path, reply.status, reply.headers["www-authenticate"]]).toEqual([path, 401, "Bearer"]);
        }
      }
    }
    for (const path of ["/healthz", "/readyz"]) expect((await belfry.api.send("GET", path)).status).toBe(200);
  });

  test.each([
    ["read", [200, 403, 403, 403]],
    ["write", [200, 201, 403, 403]],
    ["manage", [200, 201, 200, 200]],
  ])("a %s key does only what its level allows, in its own queues", async (access, statuses) => {
    const client = belfry.api.as((await newKey(access)).secret);
    const tries = async (name) => {
      await belfry.admin.queue(name).configure({ target: { url: belfry.receiver.target().url } });
      const queue = client.queue(name);
      const replies = [
        await queue.send("GET", "/tasks"),
        await queue.create({ delay: "1h" }),
        await queue.configure({}, "PATCH"),
        await queue.send("GET", "/signing-secrets"),
      ];
      return replies.map(({ status }) => status);
    };
    expect(await tries("billing-eu")).toEqual(statuses);
    expect(await tries("not-billing-eu")).toEqual([403, 403, 403, 403]);
    for (const path of ["/v1/keys", "/v1/cluster"]) expect((await client.send("GET", path)).status).toBe(403);
  });

  test("lists and searches show a key only its own queues", async () => {
    const target = { url: belfry.receiver.target().url };
    for (const name of ["mine", "theirs"])
      await belfry.admin.queue(name).create({ id: "shared", delay: "1h", tags: ["shared"], target });
    const client = belfry.api.as((await newKey("read", ["mine"])).secret);
    expect((await client.pages("/v1/queues?")).map(({ name }) => name)).toEqual(["mine"]);
    for (const query of ["id=shared", "tag=shared"])
      expect((await client.pages(`/v1/tasks?${query}`)).map(({ queue }) => queue)).toEqual(["mine"]);
  });

  test("header values and secrets appear in no reply, notice or log, even when the target echoes them", async () => {
    const echo = belfry.receiver.target(
      ({ headers, response }) => void response.writeHead(410).end(`bad token ${headers.authorization.slice(7)}`),
    );
    const alerts = belfry.receiver.target();
    const headers = { Authorization: "Bearer hush-hush" };
    const queue = await belfry.queue(undefined, {
      target: { url: echo.url, headers },
      onFailure: { url: alerts.url, headers },
    });
    await queue.createAll([{ id: "inherits" }, { id: "own", target: { url: echo.url, headers } }]);
    const notices = (await alerts.received(2)).map(({ body }) => body);
    expect((await queue.get("own")).body).toMatchObject({
      target: { headers: { Authorization: "********" } },
      history: [{ response: "bad token ********" }],
    });
    const replies = [
      await queue.send("GET", ""),
      await queue.send("GET", "/tasks"),
      await queue.create({ id: "own" }),
      await belfry.admin.send("GET", "/v1/queues"),
    ];
    const everything = [...notices, ...replies.map(({ text }) => text), belfry.output()].join();
    for (const secret of ["hush", ADMIN_KEY, ...(await queue.secrets())]) expect(everything).not.toContain(secret);
  });
});

describe("with no admin key", () => {
  const belfry = useBelfry("standalone", { BELFRY_ALLOWED_HOSTS: "api", BELFRY_ALLOWED_TARGETS: "127.0.0.1/32" });

  test("a foreign Host or Origin is refused, so that a web page cannot drive the api", async () => {
    const status = async (headers, path = "/v1/queues") =>
      (await belfry.api.send("GET", path, undefined, headers)).status;
    for (const headers of [
      { host: "site.test" },
      { host: "localhost.site.test:80" },
      { origin: "https://site.test" },
      { origin: "null" },
      { origin: "http://127.0.0.1:1" },
    ]) {
      expect([headers, await status(headers)]).toEqual([headers, 403]);
    }
    for (const headers of [
      { host: "localhost:8080" },
      { host: "[::1]:8080" },
      { host: "api:8080" },
      { origin: belfry.api.url },
    ]) {
      expect([headers, await status(headers)]).toEqual([headers, 200]);
    }
    expect(await status({ host: "pod.test" }, "/healthz")).toBe(200);
  });

  test("a new key comes with a warning that nothing checks it", async () => {
    const { body } = await belfry.api.send("POST", "/v1/keys", { name: "n", queues: ["*"], access: "read" });
    expect(body.warning).toContain("BELFRY_ADMIN_KEY");
  });

  test("BELFRY_ALLOWED_TARGETS refuses other targets at creation, and stored ones when they are due", async () => {
    const queue = await belfry.queue();
    const target = { url: queue.target.url.replace("127.0.0.1", "127.0.0.2") };
    expect((await queue.create({ target })).body.detail).toMatch(/not in BELFRY_ALLOWED_TARGETS/);
    const lenient = await belfry.add("api", { BELFRY_ALLOWED_TARGETS: "" });
    await lenient.api.queue(queue.name).createAll([{ id: "outside", target }, { id: "inside" }]);
    expect(await queue.reaches("outside", "dead")).toMatchObject({ endReason: "forbidden" });
    await queue.reaches("inside", "succeeded");
  });
});
