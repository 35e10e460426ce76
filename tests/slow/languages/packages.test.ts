// The clients as users install them, outside the checkout. A git URL gives the last commit.
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { useBelfry } from "@belfry/tests/fixture";
import { blocks } from "@belfry/tests/manual";
import { ROOT, startProcess } from "@belfry/tests/processes";
import { checkOutRelease } from "@belfry/tests/release";
import { scratchDir } from "@belfry/tests/servers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { pythonWith, runIn } from "./toolchains.ts";

const belfry = useBelfry("standalone");
const dir = scratchDir();
const [clone, GIT_URL] = [join(dir, "clone"), `git+file://${ROOT}`];
const QUIET = { npm_config_audit: "false", npm_config_fund: "false" };
let tarball;
let queues = 0;
beforeAll(async () => {
  await runIn(dir, "git", ["clone", "--quiet", ROOT, clone]);
  await runIn(join(clone, "packages/client"), "npm", ["pack", "--pack-destination", dir]);
  tarball = join(
    dir,
    readdirSync(dir).find((name) => name.endsWith(".tgz")),
  );
});
afterAll(() => rmSync(dir, { recursive: true }));

async function appWith(...packages) {
  const app = mkdtempSync(join(dir, "app-"));
  writeFileSync(join(app, "package.json"), '{"type": "module"}');
  await runIn(app, "npm", ["install", ...packages], QUIET);
  return app;
}

/** Compiles the files, strictly. */
async function compile(app, files) {
  for (const [name, code] of Object.entries(files)) writeFileSync(join(app, name), code);
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    module: "nodenext",
    target: "es2022",
    types: [],
  };
  writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions, files: Object.keys(files) }));
  await runIn(app, join(ROOT, "node_modules/.bin/tsc"), []).catch(({ stdout }) => Promise.reject(new Error(stdout)));
}

/** A first example of the manual, for a queue that is new. */
async function local(code) {
  const queue = belfry.api.queue(`orders${queues++}`);
  const target = belfry.receiver.target();
  const text = code
    .replace("http://localhost:8080", belfry.api.url)
    .replace("http://localhost:9000/expire", target.url);
  async function expectDelivered() {
    const [{ id }] = await queue.list("state=scheduled");
    await queue.move(id, { delay: "0s" });
    expect((await target.received())[0].body).toMatch(/^{"orderId":4[34]}$/);
  }
  return { code: text.replace("unpaid-orders", queue.name), target, expectDelivered };
}

test.each([
  ["a tarball", () => tarball],
  ["a git URL", () => `@belfry/client@${GIT_URL}`],
])("the TypeScript client installs from %s, and runs the first example", async (_, source) => {
  const app = await appWith(source());
  const { code, expectDelivered } = await local(blocks("docs/reference/client.md", "The TypeScript client", "ts")[0]);
  await compile(app, { "main.ts": code });
  expect(await runIn(app, process.execPath, ["main.js"])).toContain("order-42");
  await expectDelivered();
});

test("the tarball brings no dependency, and a program of 0.2.0's manual compiles and runs unchanged", async () => {
  const [app, old] = [await appWith(tarball), mkdtempSync(join(dir, "old-"))];
  expect(readdirSync(join(app, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["@belfry"]);
  await checkOutRelease("0.2.0", old);
  const { code, expectDelivered } = await local(blocks(join(old, "docs/client.md"), "The TypeScript client", "ts")[0]);
  const more = `import { type NewTask, type QueueClient, RawJson, type Task } from "@belfry/client";
    export const later = (queue: QueueClient, task: NewTask): Promise<Task> => queue.tasks.create({ ...task, payload: new RawJson("1") });
    export const idle = (queue: QueueClient) => queue.work((task, { progress }) => progress(task.payload as number));`;
  await compile(app, { "main.ts": code, "more.ts": more });
  expect(await runIn(app, process.execPath, ["main.js"])).toContain("order-42");
  await expectDelivered();
});

test("a wrong payload does not compile, in a module or in CommonJS", async () => {
  const app = await appWith(tarball, "zod@4");
  const code = `${blocks("docs/reference/client.md", "Typed payloads", "ts")[0]}
    export async function mistakes() {
      // @ts-expect-error
      await orders.tasks.create({ payload: { orderId: "42" } });
      // @ts-expect-error
      await orders.tasks.create({ delay: "1h" });
      // @ts-expect-error
      await orders.tasks.create({ delay: 30, payload: { orderId: 42 } });
      // @ts-expect-error
      await orders.schedules.put("a", { every: "1h", payload: {} });
      // @ts-expect-error
      await mails.tasks.createMany([{ payload: { to: 1 } }]);
      // @ts-expect-error
      await mails.work((task) => task.payload.orderId);
    }`;
  await compile(app, { "typed.ts": code, "common.cts": code });
});

test("it loads by require and under Jest, and passes publint and attw", async () => {
  const app = await appWith(tarball, "jest@30.5.2", "publint@0.3.25", "@arethetypeswrong/cli@0.18.5");
  const use = (name, ...args) => runIn(app, join(app, "node_modules/.bin", name), args);
  const program = `const { Belfry, sign } = require("@belfry/client");
    async function main() {
      const [queue, secret, body] = [new Belfry({ url: "${belfry.api.url}" }).queue("required"), btoa("k".repeat(24)), "41"];
      await queue.put({ pull: true });
      const request = new Request("http://localhost/", { method: "POST", headers: await sign({ secret, body }), body });
      const reply = await queue.handler({ secret }, (task) => task.payload + 1)(request);
      return (await queue.tasks.create({ runAt: new Date() })).state + (await reply.text());
    }`;
  writeFileSync(join(app, "main.cjs"), `${program}; main().then(console.log)`);
  writeFileSync(join(app, "a.test.cjs"), `${program}; test("a", async () => expect(await main()).toBe("scheduled42"))`);
  expect(await runIn(app, process.execPath, ["--no-experimental-require-module", "main.cjs"])).toBe("scheduled42\n");
  expect(await use("jest")).toMatch(/Tests: +1 passed/);
  await use("publint", "run", "--strict", tarball);
  expect(await use("attw", "--no-definitely-typed", tarball)).toContain("No problems found");
});

test.each([
  [
    "a wheel",
    async (app) => {
      await runIn(app, join(await pythonWith(app, ["pip"]), "pip"), [
        "wheel",
        "--no-deps",
        join(clone, "packages/client-python"),
      ]);
      return join(
        app,
        readdirSync(app).find((name) => name.endsWith(".whl")),
      );
    },
  ],
  ["a git URL", () => `${GIT_URL}#subdirectory=packages/client-python`],
])("the Python client installs from %s, and runs the manual's examples", async (_, source) => {
  const app = mkdtempSync(join(dir, "app-"));
  const python = join(await pythonWith(app, [await source(app)]), "python");
  const { code, target } = await local(blocks("docs/reference/python.md", "The Python client", "python")[0]);
  expect(await runIn(app, python, ["-c", code])).toMatch(/^order-42 scheduled 20\d\d-/);
  expect(JSON.parse((await target.received())[0].body)).toEqual({ orderId: 45 });

  const exports = belfry.api.queue(`exports${queues++}`);
  const working = await local(blocks("docs/reference/python.md", "Working", "python")[0]);
  const consumer = await startProcess(python, ["-c", working.code.replace('"exports"', `"${exports.name}"`)], {});
  onTestFinished(() => consumer.stop("SIGKILL"));
  expect((await exports.reaches("march", "succeeded")).result).toEqual({ pages: 2 });
});
