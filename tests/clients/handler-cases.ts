// What every client makes of a handler. Each has the same one, which fails, gives up or snoozes as its payload says.
import { sign } from "@belfry/client";
import { QUICK_RETRY } from "@belfry/tests/fixture";
import { until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const retry = { ...QUICK_RETRY, maxAttempts: 3 };
const TASKS = [
  { id: "é 1", payload: { order_id: 42 } },
  { id: "none" },
  { id: "text", body: "a,b", contentType: "text/csv" },
  { id: "recovers", payload: { failsUntil: 2 } },
  { id: "fails", payload: { failsUntil: 9 } },
  { id: "gives up", payload: { givesUp: true } },
  { id: "snoozes", payload: { snoozes: true } },
];

async function expectOutcomes(queue, resultOf) {
  for (const { id, payload, body } of TASKS.slice(0, 4))
    expect(resultOf(await queue.reaches(id, "succeeded"))).toEqual({
      id,
      group: null,
      content: payload ?? body ?? null,
    });
  expect((await queue.get("recovers")).body.attempts).toBe(2);
  expect([(await queue.reaches("fails", "dead")).attempts, (await queue.reaches("gives up", "dead")).attempts]).toEqual(
    [3, 1],
  );
  await until(async () => Date.parse((await queue.get("snoozes")).body.nextAttemptAt) > Date.now() + 3_000_000);
  expect((await queue.get("snoozes")).body).toMatchObject({ state: "scheduled", attempts: 0 });
}

/** `receive(queue, secret)` answers the URL of a server with the handler. `work(queue)` starts a consumer with it. */
export function handlerCases(belfry, { receive, work }) {
  async function served(settings) {
    const queue = await belfry.queue();
    const [secret] = await queue.secrets();
    const url = await receive(queue.name, secret);
    expect((await queue.configure({ target: { url }, retry, ...settings })).status).toBe(200);
    return { queue, url, secret };
  }

  test("a consumer reports what its handler returns and throws", async () => {
    const queue = await belfry.pullQueue({ retry });
    await queue.createAll(TASKS);
    await work(queue.name);
    await expectOutcomes(queue, ({ result }) => result);
  });

  test("a receiver answers with what its handler returns and throws", async () => {
    const { queue } = await served({ keepResponse: true });
    await queue.createAll(TASKS);
    await expectOutcomes(queue, ({ response }) => JSON.parse(response));
  });

  test("a receiver refuses what is unsigned, changed or signed by another", async () => {
    const { url, secret } = await served({});
    const statusOf = async (headers, body = "1") => (await fetch(url, { method: "POST", headers, body })).status;
    const [own, foreign] = [await sign({ secret, body: "1" }), await sign({ secret: btoa("k".repeat(24)), body: "1" })];
    expect([await statusOf(own), await statusOf(own, "2"), await statusOf({}), await statusOf(foreign)]).toEqual([
      200, 401, 401, 401,
    ]);
  });

  test("of a bundle, only the items that fail are tried again", async () => {
    const { queue } = await served({ bundle: { max: 10 } });
    await queue.send("POST", "/pause");
    await queue.createAll(TASKS.slice(0, 5));
    await queue.send("POST", "/resume");
    await queue.counted({ succeeded: 4, dead: 1 });
    const attempts = await Promise.all(TASKS.slice(0, 5).map(async ({ id }) => (await queue.get(id)).body.attempts));
    expect(attempts).toEqual([1, 1, 1, 2, 3]);
  });

  test("in an ordered group's bundle, those behind an item that gives up still run, and use no attempt on it", async () => {
    const { queue } = await served({ bundle: { max: 10 } });
    await queue.send("POST", "/pause");
    await queue.createAll([{}, { givesUp: true }, {}].map((payload, id) => ({ id, group: "g", payload })));
    await queue.send("POST", "/resume");
    await queue.counted({ succeeded: 2, dead: 1 });
    expect((await queue.send("GET", "/tasks/2?group=g")).body).toMatchObject({ state: "succeeded", attempts: 1 });
  });
}
