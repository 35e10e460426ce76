import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");
const MASK = "********";

test("a schedule's mask stands for its own secret, however its group is named", async () => {
  const queue = await belfry.queue();
  const withToken = (token, group?) => ({ every: "1d", group, target: { url: queue.target.url, headers: { token } } });
  await queue.schedule("s", withToken("of no group"));
  await queue.schedule("s", withToken("of acme", "acme"));
  expect((await queue.schedule("s", { ...withToken(MASK, "acme"), payload: 1 })).status).toBe(200);
  expect((await queue.send("PUT", "/schedules/s?group=acme", { ...withToken(MASK), payload: 2 })).status).toBe(200);
  expect(refusedFields(await queue.schedule("s", withToken(MASK, "other")))).toEqual(["target.headers"]);
  await queue.send("POST", "/schedules/s/trigger?group=acme");
  expect((await queue.target.received())[0].headers.token).toBe("of acme");
});

test("a new token endpoint needs the client's secret again, and not the target's headers", async () => {
  const queue = await belfry.queue();
  const save = (host, clientSecret, token) => {
    const oauth2 = { tokenUrl: `http://${host}/token`, clientId: "belfry", clientSecret };
    return queue.configure({ target: { url: queue.target.url, headers: { token }, oauth2 } });
  };
  await save("127.0.0.1:1", "secret", "secret");
  expect(refusedFields(await save("127.0.0.1:2", MASK, MASK))).toEqual(["target.oauth2.clientSecret"]);
  expect((await save("127.0.0.1:2", "another", MASK)).status).toBe(200);
});
