import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { useDashboard } from "./operator.ts";

const { belfry, open } = useDashboard();

test("a filter that is half typed, not applied or not valid blocks every bulk action", async () => {
  const queue = await belfry.queue(() => 410);
  await queue.createAll(range(3).map((id) => ({ id })));
  await queue.counted({ dead: 3 });
  const page = await open(`/queues/${queue.name}/dead`);
  async function expectBlocked() {
    await page.shows("The filter is not finished");
    for (const name of ["Purge…", "Redrive…", "Purge… HTTP 410"]) {
      await page.button(name).press("Enter");
      await page.getByRole("alert").getByText("The filter is not finished").waitFor();
      await page.push("Dismiss");
    }
    expect(await page.getByRole("dialog").count()).toBe(0);
  }
  await page.button("Purge…").waitFor();
  await page.tabTo(page.field("Died before"));
  await page.keyboard.type("0101");
  await page.keyboard.press("Enter");
  await expectBlocked();
  await page.reload();
  await page.enter({ Tag: "typed" });
  await expectBlocked();

  await page.visit(`/queues/${queue.name}/dead?to=2026-1`);
  await page.shows(/^Died before: /);
  expect(await page.getByRole("button", { name: /Purge|Redrive/ }).count()).toBe(0);
  expect((await queue.counts()).dead).toBe(3);
});

test("a year of two digits is a complaint, in a purge and in a backfill", async () => {
  const queue = await belfry.queue(() => 410);
  await queue.create({}).then(() => queue.schedule("s", { cron: "@daily", paused: true }));
  await queue.counted({ dead: 1 });
  const page = await open(`/queues/${queue.name}/dead`);
  await page.enter({ "Died after": "0026-01-01T00:00" });
  await page.push("Filter");
  await page.shows(/^Died after: .*four digits/);
  expect(await page.getByRole("button", { name: /Purge|Redrive/ }).count()).toBe(0);
  await page.visit(`/queues/${queue.name}/schedules/s`);
  await page.push("Backfill…");
  await page.enter({ From: "0026-01-01T00:00", To: "2025-01-01T00:00" });
  await page.push("Count them");
  expect([await page.refusal(), (await queue.counts()).dead]).toEqual([expect.stringMatching(/^From: /), 1]);
});

test("choosing a kind of error keeps a date that was typed", async () => {
  const queue = await belfry.queue(() => 410);
  await queue.create({}).then(() => queue.counted({ dead: 1 }));
  const page = await open(`/queues/${queue.name}/dead`);
  await page.enter({ "Died before": "2020-01-01T00:00" });
  await page.follow("HTTP 410");
  await page.shows("No dead task matches.");
  expect([await page.field("Died before").inputValue(), await page.field("Kind of error").inputValue()]).toEqual([
    "2020-01-01T00:00",
    "HTTP 410",
  ]);
});

test("a bulk cancel says how many running tasks it has left", async () => {
  const queue = await belfry.pullQueue({ lease: "10m" });
  await queue.createAll(range(3).map((id) => ({ id, tags: ["t"] })));
  await queue.take();
  const page = await open(`/queues/${queue.name}/tasks?tag=t`);
  await page.push("Cancel…");
  await page.push("Cancel 2 tasks");
  await page.shows("2 tasks cancelled. It left 1 running task");
});

test("a bulk action shows its count first, and leaves what does not match or died since", async () => {
  const queue = await belfry.queue(() => 410);
  await queue.createAll(range(30).map((n) => ({ id: n, tags: [n < 20 ? "old" : "new"] })));
  await queue.counted({ dead: 30 });
  const page = await open(`/queues/${queue.name}/dead?tag=old`);
  await page.push("Purge…");
  await page.shows("with the tag “old”");
  await queue.create({ id: "since", tags: ["old"] });
  await queue.counted({ dead: 31 });
  await page.push("Purge 20 tasks");
  await page.shows("20 tasks erased.");
  queue.target.answer = () => 200;
  await page.enter({ Tag: "new" });
  await page.push("Filter");
  await page.getByRole("link", { name: "29" }).waitFor();
  expect(await page.focusedText()).toBe("Filter");
  await page.push("Redrive…");
  await page.push("Redrive 10 tasks");
  await queue.counted({ dead: 1, succeeded: 10 });
});

test("dead letters are grouped by their error, and a redrive reaches only its own kind", async () => {
  const queue = await belfry.pullQueue();
  const errors = ["order 7 not found", "order 42 not found", "timeout", "timeout while connecting"];
  await queue.createAll(range(4).map((id) => ({ id })));
  await queue.counted({ overdue: 4 });
  for (const { id, token } of await queue.take({ max: 4 }))
    await belfry.api.report("fail", { token, error: errors[id], retry: false });
  const page = await open(`/queues/${queue.name}/dead`);
  await page.push("Redrive… timeout");
  await page.push("Redrive 1 task");
  await page.shows("1 task scheduled again.");
  await page.push("Purge… order … not found");
  await page.push("Purge 2 tasks");
  await page.shows("2 tasks erased.");
  expect((await queue.list()).map(({ id, state }) => [id, state])).toEqual([
    ["2", "scheduled"],
    ["3", "dead"],
  ]);
});

test("counts beyond one request are lower bounds, or the queue's own", async () => {
  const queue = await belfry.queue(() => 410);
  await queue.createAll(range(10_050).map((n) => ({ id: n, tags: ["all"] })));
  await queue.counted({ dead: 10_050 }, 120_000);
  const page = await open(`/queues/${queue.name}/dead?tag=all`);
  await page.shows("2,000 or more");
  await page.push("Count more");
  await page.getByRole("cell", { name: /10,050$/ }).waitFor();
  await page.push("Purge…");
  await page.shows("Purge at least 10,000 tasks?");
  await page.shows("It may be as many as 10,050.");
  await page.push("Close");
  await page.enter({ Tag: "" });
  await page.push("Filter");
  await page.shows("2,000 or more");
  await page.push("Purge…");
  await page.push("Purge 10,050 tasks");
  await page.shows("10,050 tasks erased.");
});

test("cancelling every scheduled task needs the queue's name", async () => {
  const queue = await belfry.queue();
  await queue.createAll(range(2).map((id) => ({ id, delay: "1h" })));
  const page = await open(`/queues/${queue.name}/tasks`);
  await page.push("Cancel…");
  await page.enter({ "Type the queue's name": "another" });
  await page.push("Cancel 2 tasks");
  expect(await page.refusal()).toContain(`must be ${queue.name}`);
  await page.enter({ "Type the queue's name": queue.name });
  await page.push("Cancel 2 tasks");
  await queue.counted({ cancelled: 2 });
});

test("closing its dialog stops a bulk action that would go on for ever", async () => {
  const queue = await belfry.queue();
  await queue.create({ delay: "1h", tags: ["t"] });
  const page = await open(`/queues/${queue.name}/tasks?tag=t`);
  await page.push("Cancel…");
  await page.button("Cancel 1 task").waitFor();
  await page.route("**/tasks/cancel", (route) => route.fulfill({ json: { count: 1, running: 0, hasMore: true } }));
  await Promise.all([page.waitForResponse("**/tasks/cancel"), page.push("Cancel 1 task")]);
  await page.keyboard.press("Escape");
  await page.shows("Stopped.");
  await page.push("New task");
  await page.getByRole("dialog", { name: "New task" }).waitFor();
});
