import { once } from "node:events";
import { createServer } from "node:http";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { blocks, recipe } from "@belfry/tests/manual";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const db = new PGlite();
afterAll(() => db.close());

async function withTables(heading) {
  for (const sql of blocks("docs/start/recipes.md", heading, "sql"))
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
