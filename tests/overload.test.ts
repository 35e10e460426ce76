import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { Belfry } from "@belfry/client";
import { useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const largeTasks = (count) => range(count).map((id) => ({ id, delay: "1h", body: "x".repeat(250_000) }));

/** Sends all of a batch of 15.5 MB but its last byte, so that the api holds it. */
function held(queue, { announces = true } = {}) {
  const body = JSON.stringify({ tasks: largeTasks(62) });
  const headers = announces ? { "content-length": body.length } : {};
  const sending = request(`${belfry.api.url}/v1/queues/${queue.name}/tasks/batch`, {
    method: "POST",
    headers,
    agent: false,
  });
  onTestFinished(() => void sending.destroy());
  const written = new Promise((resolve) => sending.on("error", () => undefined).write(body.slice(0, -1), resolve));
  const finish = async () => json((await once(sending.end(body.at(-1)), "response"))[0]);
  return written.then(() => ({ finish, hangUp: () => sending.destroy() }));
}

/** It stores nothing either way: where there is room for it, it is refused as not JSON. */
const hasRoom = async (queue) => (await queue.send("POST", "/tasks/batch", "x".repeat(3_000_000))).status === 400;

test("with no room, a large request is refused and stores nothing, while small ones are served", async () => {
  const [first, second, queue] = [await belfry.queue(), await belfry.queue(), await belfry.queue()];
  const holding = [await held(first), await held(second, { announces: false })];
  await until(async () => !(await hasRoom(queue)));
  const refused = await queue.send("POST", "/tasks/batch", { tasks: largeTasks(20) });
  expect(refused).toMatchObject({ status: 503, headers: { "retry-after": "1" }, body: { code: "overloaded" } });
  expect((await queue.create({ ...largeTasks(1)[0], id: "small" })).status).toBe(201);
  expect(await queue.counts()).toMatchObject({ scheduled: 1 });
  expect((await belfry.api.send("GET", "/metrics")).text).toMatch(/^belfry_overloaded_total [1-9]/m);
  for (const { finish } of holding) expect((await finish()).created).toBe(62);
  expect(await hasRoom(queue)).toBe(true);
});

test("the client waits for room without using up its retries, and a caller that hangs up gives its room back", async () => {
  const queue = await belfry.queue();
  const holding = [await held(queue), await held(queue)];
  await until(async () => !(await hasRoom(queue)));
  const statuses = [];
  async function counting(url, options) {
    const reply = await fetch(url, options);
    if (statuses.push(reply.status) === 2) for (const { hangUp } of holding) hangUp();
    return reply;
  }
  await new Belfry({ url: belfry.api.url, retries: 1, fetch: counting })
    .queue(queue.name)
    .tasks.createMany(largeTasks(15));
  expect([statuses.slice(0, 2), statuses.at(-1)]).toEqual([[503, 503], 200]);
  expect(await queue.counts()).toMatchObject({ scheduled: 15 });
});
