import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { cleanEnv, ROOT } from "@belfry/tests/processes";
import { expect, onTestFinished, test } from "vitest";

// With stand-ins, so that it asks no registry and runs the same everywhere.
const env = { ...cleanEnv, TESTBED_STAND_INS: "true", TSX_TSCONFIG_PATH: "tsconfig.base.json" };
const testbed = (...args) => promisify(execFile)("scripts/testbed", args, { cwd: ROOT, env });
const succeeds = (run) => run.then(Boolean, () => false);

test("on three nodes, every promise holds while that of the Redis primary is cut off", async ({ skip }) => {
  const obstacle = await testbed("check").then(
    async () => (await succeeds(testbed("exec", "--", "true"))) && "testbed: it is up already, and not this test's.",
    ({ stderr }) => stderr.trim(),
  );
  if (obstacle) console.warn(`Skipping the drill. ${obstacle}`);
  skip(Boolean(obstacle), obstacle);

  onTestFinished(() => testbed("down"));
  await testbed("up");
  expect((await testbed("exec", "--", "ip", "route", "show", "default")).stdout).toBe("");
  const { stdout } = await testbed("exec", "--", process.execPath, "--import", "tsx", "tests/testbed/short.ts");
  expect(JSON.parse(stdout).newPrimaries).toBeGreaterThan(0);

  const cgroups = readFileSync("/var/tmp/belfry-testbed/cgroups", "utf8").trim().split("\n");
  await testbed("down");
  expect([...cgroups, "/var/tmp/belfry-testbed"].filter(existsSync)).toEqual([]);
}, 1_200_000);
