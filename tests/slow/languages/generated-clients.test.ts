import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { useBelfry } from "@belfry/tests/fixture";
import { blocks } from "@belfry/tests/manual";
import { scratchDir } from "@belfry/tests/servers";
import { expect, onTestFinished, test } from "vitest";
import { go, pythonWith, runIn } from "./toolchains.ts";

const belfry = useBelfry("standalone");

const [FOR_PYTHON, FOR_GO] = blocks("docs/reference/api.md", "Generating a client", "sh")[0]
  .split("\n")
  .map((line) => line.replace("-package belfry", "-package main").split(" ").slice(1));

/** Each generates a client from openapi.json in `dir`, and runs a program that uses it. */
const GENERATORS = {
  async "openapi-python-client"(dir, args) {
    const bin = await pythonWith(dir, ["openapi-python-client==0.29.1"]);
    const generate = [...FOR_PYTHON, "--fail-on-warning"];
    await runIn(dir, join(bin, "openapi-python-client"), generate, { PATH: bin + delimiter + process.env.PATH });
    await runIn(dir, join(bin, "pip"), ["install", "--quiet", "./belfry-client"]);
    return runIn(dir, join(bin, "python"), [join(import.meta.dirname, "use_client.py"), ...args]);
  },
  async "oapi-codegen"(dir, args) {
    const generator = "github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0";
    await go(dir, ["run", generator, ...FOR_GO]);
    copyFileSync(join(import.meta.dirname, "use_client.go"), join(dir, "main.go"));
    await go(dir, ["mod", "init", "user"]);
    await go(dir, ["get", "github.com/oapi-codegen/runtime@v1.10.1"]);
    await go(dir, ["mod", "tidy"]);
    return go(dir, ["run", ".", ...args]);
  },
};

test.each(Object.keys(GENERATORS))("a client from %s sends a date, and patches one field alone", async (name) => {
  const dir = scratchDir();
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "openapi.json"), (await belfry.api.send("GET", "/openapi.json")).text);
  const queue = await belfry.queue(undefined, {
    timeout: "9s",
    rate: { limit: 5, per: "1s" },
    retry: { maxAttempts: 2 },
  });
  const { counts: _, ...before } = (await queue.send("GET", "")).body;

  expect(await GENERATORS[name](dir, [belfry.api.url, queue.name])).toBe("2031 7\n");
  expect((await queue.get("a")).body).toMatchObject({ runAt: "2031-03-04T14:30:00.000Z", payload: { n: 1 } });
  expect((await queue.send("GET", "")).body).toMatchObject({ ...before, concurrency: 7 });
});
