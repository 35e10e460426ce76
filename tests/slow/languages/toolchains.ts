import { join } from "node:path";
import { run } from "@belfry/cli/servers/programs";
import { ROOT } from "@belfry/tests/processes";
import { programForTests } from "@belfry/tests/programs";
import { tools } from "@belfry/tests/servers";

export const PYTHON_CLIENT = join(ROOT, "packages/client-python");

export const runIn = (cwd: string, command: string, args: string[], env = {}) =>
  run({ ...tools, cwd }, command, args, env);

/** A new Python environment in `dir` with what `pipArgs` name. Answers the folder of its programs. */
export async function pythonWith(dir: string, pipArgs: string[], python: "python3" | "python3.10" = "python3") {
  await runIn(dir, await programForTests(python), ["-m", "venv", "venv"]);
  const bin = join(dir, "venv/bin");
  await runIn(dir, join(bin, "pip"), ["install", "--quiet", ...pipArgs]);
  return bin;
}

export const go = async (dir: string, args: string[], env?) => runIn(dir, await programForTests("go"), args, env);
