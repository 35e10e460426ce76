import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { useBelfry } from "@belfry/tests/fixture";
import { ROOT, startProcess } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { handlerCases } from "../../clients/handler-cases.ts";
import { requestCases } from "../../clients/request-cases.ts";
import { startPuppet } from "./puppet.ts";
import { PYTHON_CLIENT, pythonWith, runIn } from "./toolchains.ts";

const dir = scratchDir();
let bin;
beforeAll(async () => {
  bin = await pythonWith(dir, [PYTHON_CLIENT, "ruff==0.17.8", "mypy==2.5.0"], "python3.10");
});
afterAll(() => rmSync(dir, { recursive: true }));
const python = () => join(bin, "python");

test("ruff passes on all Python, and mypy on the client's source", async () => {
  await runIn(ROOT, join(bin, "ruff"), ["check", "--no-cache"]);
  await runIn(ROOT, join(bin, "ruff"), ["format", "--check", "--no-cache", "--exclude", "*.md"]);
  expect(await runIn(PYTHON_CLIENT, join(bin, "mypy"), ["--cache-dir", dir, "src"])).toMatch(/^Success/);
});

test("mypy knows which calls to await, and finds a wrong field", async () => {
  // Each comment fails unless its line does.
  const program = `
from datetime import datetime, timedelta
from belfry import AsyncBelfry, Belfry

async def main() -> list[datetime]:
    plain, other = Belfry().queue("q"), AsyncBelfry().queue("q")
    plain.tasks.create(delay=30)  # type: ignore[arg-type]
    plain.tasks.create(dealy="30m")  # type: ignore[call-arg]
    await plain.tasks.get("a")  # type: ignore[misc]
    print(other.tasks.get("a").state)  # type: ignore[attr-defined]
    listed = [task.run_at for task in plain.tasks.list()] + [task.run_at async for task in other.tasks.list()]
    return [*listed, plain.tasks.create(delay=timedelta(1)).run_at, (await other.tasks.get("a")).run_at]
`;
  expect(await runIn(dir, join(bin, "mypy"), ["--strict", "-c", program])).toMatch(/^Success/);
});

describe("Python's own values", () => {
  const belfry = useBelfry("standalone");
  const head = "from datetime import *\nfrom zoneinfo import ZoneInfo\nfrom belfry import *\nimport sys\n";
  const run = (code) =>
    runIn(dir, python(), ["-c", `${head}tasks = Belfry(sys.argv[1]).queue("q").tasks\n${code}`, belfry.api.url]);
  beforeAll(() => belfry.api.queue("q").configure({ pull: true }));

  test("a datetime needs a zone, its own or the task's, and a timedelta rounds up", async () => {
    const printed = await run(`
nine = datetime(2090, 7, 1, 9)
print(tasks.create(run_at=nine, timezone="Europe/Berlin").run_at)
print(tasks.create(run_at=nine.replace(tzinfo=ZoneInfo("Asia/Tokyo"))).run_at)
task = tasks.create(delay=timedelta(days=1, microseconds=1))
print(task.run_at - task.created_at)`);
    expect(printed.trim().split("\n")).toEqual([
      "2090-07-01 07:00:00+00:00",
      "2090-07-01 00:00:00+00:00",
      "1 day, 0:00:00.001000",
    ]);
    await expect(run("tasks.create(run_at=datetime(2090, 7, 1))")).rejects.toThrow("run_at is a naive datetime");
    await expect(run('tasks.create(payload=float("nan"))')).rejects.toThrow("ValueError");
    expect((await belfry.api.queue("q").counts()).scheduled).toBe(3);
  });

  test("a UUID, a zone and a time of day are taken, by one async client in several event loops", async () => {
    const printed = await run(`
import asyncio, uuid
other = AsyncBelfry(sys.argv[1], timeout=timedelta(seconds=9)).queue("q").tasks
for _ in range(3):
    hours = {"from_": time(9), "to": time(17), "timezone": ZoneInfo("UTC")}
    print(asyncio.run(other.create(id=uuid.uuid4(), hours=hours)).hours["from"])`);
    expect(printed).toBe("09:00\n".repeat(3));
    await expect(run('tasks.cancel_many(tag=None, state="scheduled")')).rejects.toThrow("tag is None");
  });

  test("a handler that is a generator, or returns a framework's failure, does not succeed", async () => {
    const printed = await run(`
import logging, types
logging.disable()
secret = "whsec_" + "k" * 32
for handle in (lambda task: (n for n in [1]), lambda task: types.SimpleNamespace(status_code=503)):
    print(Belfry().queue("q").handler(handle, secret=secret)(sign(secret=secret, body="1"), b"1").status)`);
    expect(printed).toBe("500\n503\n");
  });

  test("what sign makes, another library verifies", async () => {
    const secret = `whsec_${btoa("k".repeat(24))}`;
    const headers = JSON.parse(await run(`import json\nprint(json.dumps(sign(secret="${secret}", body='"é"')))`));
    expect(new Webhook(secret).verify('"é"', headers)).toBe("é");
  });
});

describe.each(["sync", "async"])("the %s client", (mode) => {
  const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin" });
  let puppet;
  beforeAll(async () => {
    puppet = await startPuppet(python(), mode, belfry.api.url);
  });
  afterAll(() => puppet.stop());

  async function start(role, queue, env = {}) {
    const args = [join(import.meta.dirname, "handlers.py"), mode, role, queue];
    const started = await startProcess(python(), args, { URL: belfry.api.url, ...env });
    onTestFinished(() => started.stop("SIGKILL"));
    return started;
  }

  /** A task whose handler blocks until `release`. */
  async function blocking(queue, id) {
    const file = join(dir, `${mode}-${queue.name}-${id}`);
    await queue.create({ id, payload: { blocksUntil: file } });
    await until(async () => (await queue.get(id)).body.progress === "blocked");
    return { release: () => writeFileSync(file, "") };
  }

  requestCases(belfry, (through?, more?) => puppet.clientWith(through, { apiKey: "admin", ...more }));
  handlerCases(belfry, {
    work: (queue) => start("work", queue),
    async receive(queue, SECRET) {
      const url = `http://${(await start("receive", queue, { SECRET })).listen}/`;
      await until(() => fetch(url));
      return url;
    },
  });

  test("keeps the lease of a handler that blocks, and tells it of a forced cancel", async () => {
    const queue = await belfry.pullQueue({ lease: "2s" });
    await start("work", queue.name);
    const { release } = await blocking(queue, "long");
    // Another consumer's lease of twice the length lapses meanwhile.
    const other = await belfry.pullQueue({ lease: "4s", retry: { maxAttempts: 1 } });
    await other.create({ id: "a" }).then(() => other.take());
    await until(async () => (await other.take({ wait: "1s" })) && (await other.get("a")).body.state !== "running");
    release();
    expect((await queue.reaches("long", "succeeded")).attempts).toBe(1);
    await blocking(queue, "cancelled");
    await queue.cancel("cancelled", "?force=true");
    await queue.counted({ running: 0 });
  });

  test("leaves no task running at Ctrl-C, and fails none", async () => {
    const queue = await belfry.pullQueue();
    const consumer = await start("work", queue.name);
    const { release } = await blocking(queue, "held");
    process.kill(consumer.pid, "SIGINT");
    if (mode === "sync") release();
    await consumer.exited;
    // Python 3.10 interrupts a coroutine, whose task is then given back.
    const ended = mode === "sync" ? { state: "succeeded" } : { state: "scheduled", attempts: 0 };
    expect((await queue.get("held")).body).toMatchObject(ended);
  });

  test("works in a thread after the main one has ended, and fails a coroutine that cancels itself", async () => {
    const queue = await belfry.pullQueue({ retry: { maxAttempts: 1 } });
    await start("background", queue.name);
    await queue.createAll([{ id: "a" }, { id: "b", payload: "cancels" }]);
    await queue.counted(mode === "sync" ? { succeeded: 2 } : { succeeded: 1, dead: 1 });
  });

  test("loses nothing when it is killed", async () => {
    const queue = await belfry.pullQueue({ lease: "2s", retry: { initialDelay: "10ms" } });
    const first = await start("work", queue.name);
    const { release } = await blocking(queue, "held");
    await queue.createAll(range(1000).map((id) => ({ id })));
    await first.stop("SIGKILL");
    release();
    const second = await start("work", queue.name);
    const before = (await queue.counts()).succeeded;
    await until(async () => (await queue.counts()).succeeded > before);
    await second.stop("SIGKILL");
    await start("work", queue.name);
    await queue.counted({ succeeded: 1001 });
    expect((await queue.get("held")).body.result.id).toBe("held");
  });
});
