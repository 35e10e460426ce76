import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { cleanEnv, ROOT } from "@belfry/tests/processes";
import { expect, onTestFinished, test } from "vitest";

// With stand-ins, so that it asks no registry and runs the same everywhere.
const env = { ...cleanEnv, TESTBED_STAND_INS: "true", TSX_TSCONFIG_PATH: "tsconfig.base.json" };
const testbed = (...args) => promisify(execFile)("scripts/testbed", args, { cwd: ROOT, env });
const STATE = "/var/tmp/belfry-testbed";

test("on three nodes, every promise holds while that of the Redis primary is cut off", async ({ skip }) => {
  const obstacle = await testbed("check").then(
    () => existsSync(STATE) && 'Somebody else has begun a test bed here. "scripts/testbed down" removes it.',
    ({ stderr }) => stderr.trim(),
  );
  if (obstacle) console.warn(`Skipping the drill. ${obstacle}`);
  skip(Boolean(obstacle), obstacle);

  onTestFinished(() => testbed("down"));
  await testbed("up");
  expect((await testbed("exec", "--", "ip", "route", "show", "default")).stdout).toBe("");
  const { stdout } = await testbed("exec", "--", process.execPath, "--import", "tsx", "tests/testbed/short.ts");
  expect(JSON.parse(stdout).newPrimaries).toBeGreaterThan(0);

  const folders = readFileSync(`${STATE}/folders`, "utf8").trim().split("\n");
  await testbed("down");
  expect([...folders, STATE].filter(existsSync)).toEqual([]);
}, 1_200_000);
