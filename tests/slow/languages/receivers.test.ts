// The receivers of the manual, each in its own framework, with the clients as users install them.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@belfry/cli/servers/ports";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { blocks, recipe } from "@belfry/tests/manual";
import { ROOT, startProcess } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PYTHON_CLIENT, pythonWith, runIn } from "./toolchains.ts";

const PAGE = "docs/guides/receivers.md";
const belfry = useBelfry("standalone");
const dir = scratchDir();
const env = { NEXT_TELEMETRY_DISABLED: "1", PYTHONUNBUFFERED: "1" };
let bin;
beforeAll(async () => {
  writeFileSync(join(dir, "package.json"), '{"type": "module"}');
  const tarball = (await runIn(dir, "npm", ["pack", "--silent", join(ROOT, "packages/client")]))
    .trim()
    .split("\n")
    .at(-1);
  const frameworks = ["express@5.3.0", "fastify@5.12.10", "next@16.5.3", "react@19.3.1", "react-dom@19.3.1"];
  await runIn(dir, "npm", ["install", "--no-audit", "--no-fund", `./${tarball}`, ...frameworks]);
  bin = await pythonWith(dir, [PYTHON_CLIENT, "fastapi==0.170.8", "uvicorn==0.58.0", "django==5.2.20"]);
});
afterAll(() => rmSync(dir, { recursive: true }));

function write(file, text) {
  mkdirSync(join(dir, file, ".."), { recursive: true });
  writeFileSync(join(dir, file), text);
  return file;
}

const inNode = (name) => (port) => [
  process.execPath,
  write(`${name}.js`, blocks(PAGE, name, "js")[0].replace("9000", port)),
];

/** Each writes its files, and answers its command line. */
const FRAMEWORKS = {
  Express: inNode("Express"),
  Fastify: inNode("Fastify"),
  async "Next.js"(port) {
    write("app/expire/route.js", blocks(PAGE, "Next.js", "js")[0]);
    const next = join(dir, "node_modules/.bin/next");
    await runIn(dir, next, ["build"], env);
    return [next, "start", "-H", "127.0.0.1", "-p", port];
  },
  FastAPI(port) {
    write("main.py", blocks(PAGE, "FastAPI", "python")[0]);
    return [join(bin, "uvicorn"), "main:app", "--port", port];
  },
  Django(port) {
    write("urls.py", blocks(PAGE, "Django", "python")[0]);
    const csrf = 'MIDDLEWARE = ["django.middleware.csrf.CsrfViewMiddleware"]';
    write("settings.py", `SECRET_KEY = "test"\nALLOWED_HOSTS = ["127.0.0.1"]\nROOT_URLCONF = "urls"\n${csrf}`);
    return [join(bin, "python"), "-m", "django", "runserver", port, "--noreload", "--settings=settings"];
  },
};

test.each(Object.keys(FRAMEWORKS))(
  "the receiver in %s takes tasks and bundles, and refuses a forgery",
  async (name) => {
    const [queue, port] = [await belfry.queue(), String(await freePort())];
    const [[SIGNING_SECRET], url] = [await queue.secrets(), `http://127.0.0.1:${port}/expire`];
    const [command, ...args] = await FRAMEWORKS[name](port);
    const server = await startProcess(command, args, { ...env, SIGNING_SECRET }, dir);
    onTestFinished(() => server.stop());
    const { deliver } = await recipe("Testing a receiver", PAGE);
    expect((await until(() => deliver(url, btoa("k".repeat(24)), "forged"))).status).toBe(401);
    expect((await deliver(url, SIGNING_SECRET, "signed by a test")).status).toBe(200);

    await queue.configure({ target: { url }, retry: QUICK_RETRY });
    await queue.createAll([{ payload: "alone é" }, {}, { body: "a,b", contentType: "text/csv" }]);
    await queue.counted({ succeeded: 3 });
    await queue.configure({ bundle: { max: 10 } }, "PATCH");
    await queue.createAll([{ payload: "first of two" }, { payload: "second of two" }]);
    await queue.counted({ succeeded: 5 });
    await until(() =>
      ["signed by a test", "alone é", "first of two", "second of two"].every((text) => server.output().includes(text)),
    );
    expect(server.output()).not.toMatch(/forged|Error/);
  },
);
