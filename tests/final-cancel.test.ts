import { Belfry } from "@belfry/client";
import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");
const FINAL = "?final=true";
const CLOSED = { status: 200, body: { state: "cancelled", final: true } };

test("after a final cancel, a POST of the id is a repeat whatever it holds, and a PUT opens the id again", async () => {
  const queue = await belfry.queue();
  await queue.create({ id: "a", delay: "1h" });
  expect(await queue.cancel("a", FINAL)).toMatchObject(CLOSED);
  expect(await queue.cancel("a", FINAL)).toMatchObject(CLOSED);
  expect(await queue.cancel("a")).toMatchObject(CLOSED);
  for (const task of [
    { id: "a", delay: "1h" },
    { id: "a", payload: 2 },
  ])
    expect(await queue.create(task)).toMatchObject(CLOSED);
  const batch = await queue.send("POST", "/tasks/batch", { tasks: [{ id: "a" }, { id: "b", delay: "1h" }] });
  expect(batch.body).toMatchObject({ created: 1, duplicates: 1, failed: 0 });

  expect((await queue.put("a", { delay: "1h" })).body.final).toBeUndefined();
  await queue.cancel("a");
  expect((await queue.create({ id: "a" })).status).toBe(201);
  await queue.reaches("a", "succeeded");
});

test("a final cancel that overtakes its task, and its queue, still holds", async () => {
  const queue = belfry.api.queue("not-yet");
  expect((await queue.cancel("a", FINAL, { "if-match": "*" })).body.code).toBe("queue_not_found");
  expect(await queue.cancel("a", FINAL)).toMatchObject(CLOSED);
  expect(await queue.create({ id: "a", target: { url: belfry.receiver.target().url } })).toMatchObject(CLOSED);
  expect((await queue.cancel("belfry:3786825600000:nightly", FINAL)).body.code).toBe("task_not_found");
  expect(await queue.counts()).toMatchObject({ cancelled: 1, scheduled: 0 });
});

test("a task that was cancelled before can be closed, and is free again after the queue's retention", async () => {
  const queue = await belfry.queue();
  await queue.create({ id: "a", delay: "1h" });
  await queue.cancel("a");
  expect(await queue.cancel("a", FINAL)).toMatchObject(CLOSED);
  expect(await queue.create({ id: "a" })).toMatchObject(CLOSED);
  await queue.configure({ retention: "1s" }, "PATCH");
  await until(async () => (await queue.create({ id: "a", delay: "1h" })).status === 201);
});

test("a running or finished task answers as without final, and a forced cancel closes the id too", async () => {
  const queue = await belfry.queue(({ id }) => (id === "done" ? 200 : hang()));
  await queue.createAll([{ id: "done" }, { id: "fails" }, { id: "succeeds" }]);
  const deliveries = await queue.target.received(3);
  await queue.reaches("done", "succeeded");
  expect((await queue.cancel("done", FINAL)).body.code).toBe("task_finished");
  for (const [id, status, state] of [
    ["fails", 500, "cancelled"],
    ["succeeds", 200, "succeeded"],
  ]) {
    const { body } = await queue.cancel(id, FINAL);
    expect([body.code, body.task.final]).toEqual(["task_running", undefined]);
    expect(body.detail).toContain("The id is still open.");
    expect((await queue.cancel(id, `${FINAL}&force=true`)).status).toBe(202);
    deliveries
      .find((one) => one.id === id)
      .response.writeHead(status)
      .end();
    await queue.reaches(id, state);
    expect(await queue.create({ id, payload: 2 })).toMatchObject({ status: 200, body: { state, final: true } });
  }
});

test("the client and the command line make final cancels", async () => {
  const { name } = await belfry.queue();
  expect(await new Belfry({ url: belfry.api.url }).queue(name).tasks.cancel("a", { final: true })).toMatchObject(
    CLOSED.body,
  );
  const cancel = (...args) =>
    command(["tasks", "cancel", ...args, "-q", name, "--final", "--json"], { BELFRY_URL: belfry.api.url });
  expect((await cancel("b")).json).toMatchObject(CLOSED.body);
  expect(await command(["tasks", "create", "b", "-q", name], { BELFRY_URL: belfry.api.url })).toMatchObject({
    exit: 0,
    stderr: expect.stringContaining("Nothing was scheduled"),
  });
  expect(await cancel("--all")).toMatchObject({ exit: 2, stderr: expect.stringContaining("needs the id") });
});
