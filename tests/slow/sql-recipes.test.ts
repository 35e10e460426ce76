import { once } from "node:events";
import { createServer } from "node:http";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { blocks, recipe, shellOn } from "@belfry/tests/manual";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const db = new PGlite();
afterAll(() => db.close());

async function withTables(heading) {
  for (const sql of blocks("docs/recipes.md", heading, "sql"))
    await db.exec(sql.replace("TABLE", "TABLE IF NOT EXISTS"));
  return recipe(heading);
}

test("the idempotent receiver does its work once, through a failure, a repeat and a forgery", async () => {
  const { receiver } = await withTables("An idempotent receiver");
  const queue = await belfry.queue(undefined, { retry: QUICK_RETRY });
  await db.exec("CREATE TABLE work (n int)");
  const requests = [];
  const server = createServer(
    receiver((await queue.secrets())[0], db, async (tx, { n } = { n: 0 }) => {
      await tx.query("INSERT INTO work VALUES ($1)", [n]);
      if (requests.length === 1) throw new Error("the first try fails");
    }),
  ).on("request", (request) => requests.push(request));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/`;

  await queue.create({ id: "a", target: { url }, payload: { n: 1 } });
  expect((await queue.reaches("a", "succeeded")).attempts).toBe(2);
  const headers = Object.entries(requests[1].headers).filter(([name]) => name.startsWith("webhook-"));
  const resend = async (body) => (await fetch(url, { method: "POST", headers, body })).status;
  expect([await resend('{"n":1}'), await resend('{"n":2}')]).toEqual([200, 401]);
  await queue.create({ id: "empty", target: { url } });
  await queue.reaches("empty", "succeeded");
  expect((await db.query("SELECT n FROM work")).rows).toEqual([{ n: 1 }, { n: 0 }]);
});

test("the outbox relays each task once, and keeps a refused one with its reason", async () => {
  const { relay } = await withTables("An outbox");
  const queue = await belfry.queue();
  const good = JSON.stringify({ id: "a", runAt: new Date().toISOString() });
  // The second round is a relay that died before it had deleted its row.
  for (const tasks of [[good, '{"id": "b", "runAt": "soon"}'], [good], []]) {
    for (const task of tasks) await db.query("INSERT INTO outbox (task) VALUES ($1)", [task]);
    await relay(db, `${belfry.api.url}/v1/queues/${queue.name}`);
  }
  await queue.counted({ succeeded: 1, scheduled: 0 });
  expect(queue.target.deliveries).toHaveLength(1);
  expect((await db.query("SELECT error FROM outbox")).rows).toEqual([
    { error: expect.stringMatching(/^runAt: "soon"/) },
  ]);
});

test("the outbox passes a malformed row, and keeps one that meets a full queue or a missing key", async () => {
  const { relay } = await withTables("An outbox");
  const { api } = await ownBelfry({ BELFRY_ADMIN_KEY: "k".repeat(32) });
  const queue = api.as("k".repeat(32)).queue("q");
  await queue.configure({ pull: true, maxTasks: 1 });
  await db.exec("DELETE FROM outbox");
  for (const task of ['{"id": "cut', '{"id": "a"}', '{"id": "b"}'])
    await db.query("INSERT INTO outbox (task) VALUES ($1)", [task]);
  const run = (key?) => relay(db, `${api.url}/v1/queues/q`, key);
  await expect(run()).rejects.toThrow("unauthorized");
  await expect(run("k".repeat(32))).rejects.toThrow("queue_full");
  await queue.configure({ pull: true });
  await run("k".repeat(32));
  expect((await queue.counts()).scheduled).toBe(2);
  expect((await db.query("SELECT task FROM outbox")).rows).toEqual([{ task: '{"id": "cut' }]);
});

test("a task that the outbox relays after its order was paid does not come back", async () => {
  const { relay } = await withTables("An outbox");
  await shellOn(belfry, blocks("docs/recipes.md", "An outbox", "sh")[0]);
  const task = { id: "order-43", runAt: new Date().toISOString(), target: { url: belfry.receiver.target().url } };
  await db.query("INSERT INTO outbox (task) VALUES ($1)", [JSON.stringify(task)]);
  await relay(db, `${belfry.api.url}/v1/queues/timeouts`);
  expect((await belfry.api.queue("timeouts").get(task.id)).body.state).toBe("cancelled");
  expect((await db.query("SELECT task FROM outbox WHERE error IS NULL")).rows).toEqual([]);
});
