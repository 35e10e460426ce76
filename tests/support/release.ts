import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { cleanEnv, ROOT } from "./processes.ts";

const COMMITS = { "0.1.0": "56d8e03", "0.2.0": "3bbcb2d" };

/** Builds a release from git into `dir`, by its own scripts and with its own dependencies. Answers its program. */
export async function buildRelease(version: keyof typeof COMMITS, dir: string): Promise<string> {
  const script = 'git -C "$1" archive "$2" | tar -x && scripts/belfry --version';
  await promisify(execFile)("bash", ["-eo", "pipefail", "-c", script, "build", ROOT, COMMITS[version]], {
    cwd: dir,
    env: cleanEnv,
  });
  return join(dir, "dist/belfry.js");
}
