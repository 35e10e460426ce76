import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { BELFRY, startProcess } from "@belfry/tests/processes";
import { until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const run = (...args) => command(args, { BELFRY_URL: belfry.api.url });

async function startWork(queue, script) {
  const args = [BELFRY, "work", "-q", queue.name, "--concurrency", "3", "--", "sh", "-c", script];
  const work = await startProcess(process.execPath, args, { BELFRY_URL: belfry.api.url });
  onTestFinished(() => work.stop("SIGKILL"));
  return work;
}

test("a program gets the payload as written, and its exit code is the outcome", async () => {
  const queue = await belfry.pullQueue({ retry: { maxAttempts: 1 } });
  const [id, payload] = ["$(exit 9); `x` é", '{\n "n": 12345678901234567890\n}'];
  await queue.create(`{"id": ${JSON.stringify(id)}, "payload": ${payload}}`);
  await queue.createAll([{ id: "text", body: "a,b" }, { id: "empty" }]);
  await startWork(
    queue,
    'printf "%s|%s|%s" "$BELFRY_TASK_ID" "$BELFRY_ATTEMPT" "$(cat)" >&2; [ "$BELFRY_TASK_ID" = empty ] || exit 3',
  );
  await queue.counted({ dead: 2, succeeded: 1 });
  expect((await queue.get(id)).body.history[0].error).toBe(`exit code 3: ${id}|1|${payload}`);
  expect((await queue.get("text")).body.history[0].error).toBe("exit code 3: text|1|a,b");
});

test("a program may report by itself, and one that does not read a large payload is no fault", async () => {
  const queue = await belfry.pullQueue();
  await queue.create({ id: "a", payload: "p".repeat(200_000) });
  await startWork(queue, `"${process.execPath}" "${BELFRY}" attempts succeed --result '[1.0]'; exit 1`);
  await queue.reaches("a", "succeeded");
  expect((await queue.get("a")).text).toContain('"result":[1.0]');
});

test("a cancel ends a program with all that it started, and a stop lets one finish", async () => {
  const queue = await belfry.pullQueue({ lease: "2s" });
  await queue.createAll([{ id: "cancelled" }, { id: "finishes" }]);
  const work = await startWork(queue, 'sleep 600 & echo "$BELFRY_TASK_ID is $!."; wait');
  const pidOf = (id) => until(() => Number(new RegExp(`${id} is (\\d+)\\.`).exec(work.output())[1]));
  const [cancelled, finishes] = [await pidOf("cancelled"), await pidOf("finishes")];
  await queue.cancel("cancelled", "?force=true");
  expect((await queue.reaches("cancelled", "cancelled")).history).toMatchObject([{ error: "killed by SIGTERM" }]);
  await until(() => expect(() => process.kill(cancelled, 0)).toThrow("ESRCH") ?? true);

  const stopping = work.stop();
  await until(() => work.output().includes("Stopping"));
  process.kill(finishes);
  await stopping;
  expect((await queue.get("finishes")).body.state).toBe("succeeded");
});

test("a program that cannot be started ends the command, and costs no attempt", async () => {
  const queue = await belfry.pullQueue();
  await queue.create({ id: "a" });
  expect(await run("work", "-q", queue.name, "--", "no-such-program")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("belfry: no-such-program cannot be started: it was not found"),
  });
  expect((await queue.get("a")).body).toMatchObject({ state: "scheduled", attempts: 0 });
  expect((await run("work", "-q", "none", "--", "true")).exit).toBe(3);
});

test("an attempt can be taken and reported on from a shell", async () => {
  await run("queues", "set", "shell", "--pull", "--lease", "1h");
  await belfry.api.queue("shell").create({ id: "a" });
  const take = async () => (await run("attempts", "take", "-q", "shell", "--wait", "10s", "--json")).json[0].token;
  const token = await take();
  expect((await run("attempts", "heartbeat", "--token", token, "--progress", "5", "--json")).json.cancelRequested).toBe(
    false,
  );
  await run("attempts", "snooze", "--token", token, "--delay", "0s");
  await run("attempts", "fail", "--token", await take(), "--error", "no", "--no-retry");
  expect((await belfry.api.queue("shell").get("a")).body).toMatchObject({ state: "dead", history: [{ error: "no" }] });
  expect(await run("attempts", "succeed", "--token", "x")).toMatchObject({
    exit: 5,
    stderr: expect.stringContaining("did not make the token"),
  });
  expect((await run("clock", "get", "--json")).json.test).toBe(false);
});

test("a pull queue takes imported rows with no url, and a dry run refuses those with one", async () => {
  const queue = await belfry.pullQueue();
  const load = (csv, ...flags) => command(["import", "-q", queue.name, ...flags], { BELFRY_URL: belfry.api.url }, csv);
  await load("id,delay\na,0s\n");
  expect(await queue.take()).toMatchObject([{ id: "a" }]);
  expect((await load("id,delay,url\nb,0s,http://127.0.0.1:1/\n", "--dry-run")).stderr).toContain("a pull queue");
});
