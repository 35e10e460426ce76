import { onOwnRedis } from "@belfry/tests/own-belfry";
import { range, until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";

const LOST = /Redis has lost writes.*emptied, restored from a backup/g;

test("after Redis is emptied under running services, a task is delivered or refused, and the log says why", async () => {
  const { api, redis, seen, target, output } = await onOwnRedis("cluster");
  const [configured, implicit, own] = [api.queue("configured"), api.queue("implicit"), { target: { url: target.url } }];
  await configured.configure(own);
  await Promise.all([configured.create({}), implicit.create(own)]);
  await Promise.all([configured.counted({ succeeded: 1 }), implicit.counted({ succeeded: 1 }), seen()]);
  await redis.flushall();

  const [task, schedule] = [await configured.create({}), await configured.schedule("s", { every: "1h" })];
  for (const { body } of [task, schedule]) expect(body.detail).toMatch(/target: is required/);
  await implicit.createAll(range(200).map((id) => ({ id, payload: 1, ...own })));
  await implicit.counted({ succeeded: 200 });
  const webhook = new Webhook((await implicit.secrets())[0]);
  for (const { body, headers } of target.deliveries.slice(2)) webhook.verify(body, headers);
  await until(() => output().match(LOST)?.length === 3);
  await until(
    async () =>
      (await implicit.cancel("x", "?final=true")).status === 200 &&
      (await api.send("GET", "/v1/cluster")).body.format === 3,
  );
});

test("after Redis goes back to a backup, tasks follow the queues that it has, and the log says why", async () => {
  const { api, redis, seen, target, otherTarget, output } = await onOwnRedis("cluster");
  const [older, newer] = [api.queue("older"), api.queue("newer")];
  await older.configure({ target: { url: target.url } });
  await seen();
  const dump =
    'local all = {} for _, name in ipairs(redis.call("KEYS", "*")) do all[#all + 1] = { name, redis.call("DUMP", name) } end return all';
  const backup = await redis.callBuffer("eval", dump, 0);
  for (const queue of [older, newer]) {
    await queue.configure({ target: { url: otherTarget.url } });
    await queue.create({});
    await queue.counted({ succeeded: 1 });
  }
  await seen();
  await redis.multi([["flushall"], ...backup.map(([name, bytes]) => ["restore", name, 0, bytes])]).exec();

  expect((await newer.create({})).body.detail).toMatch(/target: is required/);
  await older.createAll(range(100).map((id) => ({ id })));
  await older.counted({ succeeded: 100 });
  await until(() => output().match(LOST)?.length === 3);
  await older.create({ id: "after" });
  await until(() => target.deliveries.some(({ id }) => id === "after"));
});
