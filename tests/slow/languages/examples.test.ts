import { rmSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@belfry/cli/servers/ports";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { ROOT, startProcess } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { go, PYTHON_CLIENT, pythonWith, runIn } from "./toolchains.ts";

const BELFRY_ADMIN_KEY = "an-admin-key-for-the-examples-in-tests";

/** Each prepares `dir`, and answers the command line of an example by its name. */
const LANGUAGES = {
  async Python(dir) {
    const bin = await pythonWith(dir, [PYTHON_CLIENT]);
    return (name) => [join(bin, "python"), "-B", join(ROOT, `examples/python/${name}.py`)];
  },
  async Go(dir) {
    await go(join(ROOT, "examples/go"), ["build", "-buildvcs=false", "-o", dir, "./..."]);
    return (name) => [join(dir, name)];
  },
};

describe.each(Object.keys(LANGUAGES))("the examples in %s", (language) => {
  const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY });
  const dir = scratchDir();
  let commandOf;
  beforeAll(async () => {
    commandOf = await LANGUAGES[language](dir);
  });
  afterAll(() => rmSync(dir, { recursive: true }));
  const access = () => ({ BELFRY_URL: belfry.api.url, BELFRY_API_KEY: BELFRY_ADMIN_KEY });

  async function start(name, env) {
    const [command, ...args] = commandOf(name);
    const started = await startProcess(command, args, env);
    onTestFinished(() => started.stop("SIGKILL"));
    return started;
  }

  test("schedule a task, and verify it, one with no payload and a forgery", async () => {
    const [queue, PORT] = [belfry.admin.queue("orders"), String(await freePort())];
    const url = `http://127.0.0.1:${PORT}/expire`;
    await queue.configure({});
    const receiver = await start("receive", { PORT, SIGNING_SECRET: (await queue.secrets())[0] });
    const forged = {
      "webhook-id": "x",
      "webhook-timestamp": Math.floor(Date.now() / 1000),
      "webhook-signature": "v1,AAAA",
    };
    expect((await until(() => fetch(url, { method: "POST", headers: forged, body: "{}" }))).status).toBe(401);

    const [command, ...args] = commandOf("schedule");
    const [id] = (await runIn(dir, command, [...args, url], access())).split(" ");
    await queue.create({ id: "empty", target: { url } });
    const [empty, order] = [await queue.reaches("empty", "succeeded"), await queue.reaches(id, "succeeded")];
    expect(receiver.output()).toContain(`${empty.webhookId} null\n`);
    expect(receiver.output().replace(": 42", ":42")).toContain(`${order.webhookId} {"orderId":42}\n`);
  });

  test("work through a pull queue, with a result, a failure and a cancel", async () => {
    const queue = belfry.admin.queue("exports");
    await queue.configure({ pull: true, retry: { ...QUICK_RETRY, maxAttempts: 2 } });
    await start("work", access());
    await queue.create({ id: "long", payload: { pages: 100_000 } });
    await until(async () => (await queue.get("long")).body.progress.page > 1);
    await queue.cancel("long", "?force=true");
    await queue.reaches("long", "cancelled");

    await queue.createAll([{ id: "bad" }, { id: "good", payload: { pages: 2 } }]);
    expect((await queue.reaches("good", "succeeded")).result).toEqual({ pages: 2 });
    expect((await queue.reaches("bad", "dead")).attempts).toBe(2);
  });
});
