import { spawn } from "node:child_process";
import { once } from "node:events";
import { Belfry } from "@belfry/client";
import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { BELFRY, cleanEnv } from "@belfry/tests/processes";
import { range, until } from "@belfry/tests/until";
import { describe, expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_PARTITIONS: "64" });
const ONCE = { retry: { maxAttempts: 1 } };
const TIMED_OUT = { attempts: 1, history: [{ error: "no outcome within its timeout" }] };

describe("a timeout in a pull queue", () => {
  test("fails the attempt of a silent holder, so that its group goes on", async () => {
    const queue = await belfry.pullQueue({ ...ONCE, lease: "12h", timeout: "200ms" });
    await queue.createAll([
      { id: "hangs", group: "g" },
      { id: "next", group: "g", timeout: "7d" },
    ]);
    const [{ token, timeoutMs }] = await queue.take();
    expect([timeoutMs, await queue.take()]).toMatchObject([200, [{ id: "next" }]]);
    expect((await queue.send("GET", "/tasks/hangs?group=g")).body).toMatchObject({ state: "dead", ...TIMED_OUT });
    expect((await belfry.api.report("succeed", { token })).body.code).toBe("attempt_over");
  });

  test("refuses a heartbeat that comes after it, and stops the client's handler", async () => {
    const queue = await belfry.pullQueue({ ...ONCE, lease: "2s" });
    await queue.create({ id: "a", timeout: "2200ms" });
    const [stop, errors] = [new AbortController(), []];
    const handle = (_, { signal }) => once(signal, "abort").then(() => stop.abort() ?? Promise.reject(signal.reason));
    await new Belfry({ url: belfry.api.url })
      .queue(queue.name)
      .work(handle, { signal: stop.signal, onError: (error) => errors.push(error.message) });
    expect([await queue.reaches("a", "dead"), errors]).toMatchObject([TIMED_OUT, [expect.stringMatching(/timeout/)]]);
  });

  test("is none by default, and may be longer than a request's", async () => {
    const [pulling, pushing] = [await belfry.pullQueue(), await belfry.queue()];
    await pulling.create({});
    expect((await pulling.take())[0].timeoutMs).toBeUndefined();
    expect((await pulling.configure((await pulling.send("GET", "")).body)).body.timeout).toBe("7d");
    const replies = [
      await pulling.create({ timeout: "8d" }),
      await pushing.create({ timeout: "31m" }),
      await pushing.schedule("s", { every: "1h", timeout: "31m" }),
      await pushing.configure({ timeout: "31m" }, "PATCH"),
      await belfry.api.queue("none").create({ timeout: "31m", target: { url: pushing.target.url } }),
    ];
    expect(replies.flatMap(refusedFields)).toEqual(Array(5).fill("timeout"));
    expect((await belfry.api.queue("none").send("GET", "")).status).toBe(404);
  });
});

test("a take of the largest tasks answers with about 8 MiB, and the next takes get the rest", async () => {
  const queue = await belfry.pullQueue();
  const tasks = range(100).map((id) => ({ id, body: "x".repeat(256 * 1024) }));
  for (const some of [tasks.slice(0, 50), tasks.slice(50)]) await queue.createAll(some);
  const counts = [];
  await until(async () => {
    counts.push((await queue.take({ max: 1000 })).length);
    return counts.reduce((sum, count) => sum + count) === 100;
  });
  expect(counts[0]).toBeGreaterThanOrEqual(32);
  expect(Math.max(...counts)).toBeLessThanOrEqual(36);
});

describe("belfry work", () => {
  function startWork(queue, script) {
    const args = [BELFRY, "work", "-q", queue.name, "--", "sh", "-c", script];
    const child = spawn(process.execPath, args, { env: { ...cleanEnv, BELFRY_URL: belfry.api.url } });
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    const said = (pattern) => until(() => pattern.exec(output));
    return { child, said, exited: once(child, "exit"), pid: async () => Number((await said(/I am (\d+)\./))[1]) };
  }
  /** It ends well at SIGUSR1. */
  const WAITS = 'trap "echo done >&2; exit 0" USR1; echo "I am $$."; while :; do sleep 0.02; done';

  test.each([
    ["its success", WAITS, { state: "succeeded" }],
    ["a death by that as no attempt", WAITS.replace(">&2", ""), { state: "scheduled", attempts: 0 }],
  ])("stops in good order once nobody reads its output, and reports %s", async (_, script, outcome) => {
    const queue = await belfry.pullQueue();
    await queue.create({ id: "a" });
    const { child, pid, exited } = startWork(queue, script);
    const program = await pid();
    await Promise.all([child.stdout, child.stderr].map((stream) => once(stream.destroy(), "close")));
    process.kill(program, "SIGUSR1");
    expect([await exited, (await queue.get("a")).body]).toMatchObject([[0, null], outcome]);
  });

  test("takes SIGHUP as it does SIGTERM", async () => {
    const queue = await belfry.pullQueue();
    await queue.create({ id: "a" });
    const { child, pid, said, exited } = startWork(queue, WAITS);
    const program = await pid();
    child.kill("SIGHUP");
    await Promise.race([said(/Stopping/), exited]);
    process.kill(program, "SIGUSR1");
    expect([await exited, (await queue.get("a")).body.state]).toEqual([[0, null], "succeeded"]);
  });

  test("lets a script's child clean up after a cancel, though the script is gone at once", async () => {
    const queue = await belfry.pullQueue({ lease: "2s" });
    await queue.create({ id: "a" });
    const cleansUp = 'trap "sleep 0.3; echo cleaned up; exit" TERM; echo "I am $$."; while :; do sleep 0.02; done';
    const { pid, said } = startWork(queue, `sh -c '${cleansUp}' & wait`);
    await pid();
    await queue.cancel("a", "?force=true");
    await queue.reaches("a", "cancelled");
    expect(await said(/cleaned up\n(.|\n)*attempt 1/)).toBeTruthy();
  });

  test("uses no attempt when every process gets SIGTERM, and one when only the program does", async () => {
    const queue = await belfry.pullQueue({ retry: { delays: ["0s"] } });
    await queue.create({ id: "a" });
    const { child, said, pid, exited } = startWork(queue, 'echo "I am $$. Try $BELFRY_ATTEMPT is $$."; exec sleep 600');
    process.kill(await pid());
    process.kill(Number((await said(/Try 2 is (\d+)\./))[1]));
    await said(/attempt 2: killed/);
    child.kill();
    await exited;
    expect((await queue.get("a")).body).toMatchObject({ state: "scheduled", attempts: 1 });
  });
});
