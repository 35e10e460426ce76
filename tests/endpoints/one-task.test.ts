import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_SECRETS_KEY: "a key that is long enough for the tests of tasks" });

test("a path is appended to the queue's URL, and keeps its headers", async () => {
  const queue = await belfry.queue();
  const { url } = queue.target;
  await queue.configure({ target: { url: `${url}/?token=t`, headers: { who: "me" } } });
  expect((await queue.create({ path: "orders/4 2?x=é" })).body.path).toBe("orders/4 2?x=é");
  const [delivery] = await queue.target.received();
  expect([delivery.url, delivery.headers.who]).toEqual([
    `${new URL(url).pathname}/orders/4%202?token=t&x=%C3%A9`,
    "me",
  ]);
  for (const task of [
    { path: "/%2e%2e/a" },
    { path: "a\\b" },
    { path: url },
    { path: "/a#b" },
    { path: "/a", target: { url } },
  ])
    expect(refusedFields(await queue.create(task))).toEqual(["path"]);
  expect(refusedFields(await (await belfry.pullQueue()).create({ path: "/a" }))).toEqual(["path"]);
});

test("a bundle holds one path", async () => {
  const queue = await belfry.queue(undefined, { bundle: { max: 50 }, concurrency: 5, perGroup: { ordered: false } });
  const runAt = Date.now() + 500;
  await queue.createAll(range(60).map((id) => ({ id, runAt, path: `/${id % 3}`, group: id % 2 ? "g" : undefined })));
  await queue.counted({ succeeded: 60 });
  for (const { url, body } of queue.target.deliveries)
    expect(JSON.parse(body).items.filter(({ id }) => !url.endsWith(`/${id % 3}`))).toEqual([]);
  expect(queue.target.deliveries.length).toBeLessThan(20);
});

test("bodyBase64 delivers any bytes, to a target, a consumer and a schedule's runs", async () => {
  const [queue, pulled] = [await belfry.queue(), await belfry.pullQueue()];
  const bytes = Buffer.from(range(256 * 1024).map((n) => n * 7));
  const bodyBase64 = bytes.toString("base64");
  await queue.create({ bodyBase64: bytes.toString("base64url").replace(/.{76}/g, "$&\n") });
  await queue.target.received();
  await queue.schedule("s", { every: "1h", bodyBase64: "AP8", contentType: "image/png" });
  await queue.send("POST", "/schedules/s/trigger");
  const [whole, ofSchedule] = await queue.target.received(2);
  expect([whole.bytes.equals(bytes), whole.headers["content-type"]]).toEqual([true, "application/octet-stream"]);
  expect([[...ofSchedule.bytes], ofSchedule.headers["content-type"]]).toEqual([[0, 255], "image/png"]);
  await pulled.create({ bodyBase64 });
  expect((await pulled.take())[0].bodyBase64 === bodyBase64).toBe(true);

  expect((await queue.create({ bodyBase64: Buffer.alloc(bytes.length + 1).toString("base64") })).status).toBe(413);
  for (const task of [
    { bodyBase64: "a b" },
    { bodyBase64: "abcde" },
    { bodyBase64: "", body: "" },
    { bodyBase64: "", payload: 1 },
  ])
    expect(refusedFields(await queue.create(task))).toEqual(["bodyBase64"]);
});

test("a task's own callbacks take the place of the queue's, and carry the response", async () => {
  const [own, usual] = [belfry.receiver.target(), belfry.receiver.target()];
  const answer = ({ id, response }) =>
    void response.writeHead(id.startsWith("bad") ? 410 : 200).end("é".repeat(50_000));
  const queue = await belfry.queue(answer, { onFailure: { url: usual.url }, keepResponse: true });
  const callback = { url: own.url, headers: { authorization: "hidden" } };
  const { body } = await queue.create({ id: "good", onSuccess: callback });
  expect(body.onSuccess.headers).toEqual({ authorization: "********" });
  await queue.createAll([{ id: "bad", onFailure: callback }, { id: "bad too", onSuccess: callback }, { id: "silent" }]);
  const [told] = [await own.received(2), await usual.received()];
  await belfry.aTurnPasses();
  const summary = ({ deliveries }) =>
    deliveries.map((one) => [one.id, JSON.parse(one.body).type, one.headers.authorization]).sort();
  expect([summary(own), summary(usual)]).toEqual([
    [
      ["bad", "task.dead", "hidden"],
      ["good", "task.succeeded", "hidden"],
    ],
    [["bad too", "task.dead", undefined]],
  ]);
  const responses = [JSON.parse(told.find(({ id }) => id === "good").body).task, (await queue.get("silent")).body];
  expect(responses.map(({ response }) => response === "é".repeat(32 * 1024))).toEqual([true, true]);
});
