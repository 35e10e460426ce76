import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { cleanEnv, ROOT } from "./processes.ts";

const COMMITS = { "0.1.0": "56d8e03", "0.2.0": "3bbcb2d" };

const inFolder = (dir, script, ...args) =>
  promisify(execFile)("bash", ["-eo", "pipefail", "-c", script, "release", ...args], { cwd: dir, env: cleanEnv });

export const checkOutRelease = (version: keyof typeof COMMITS, dir: string) =>
  inFolder(dir, 'git -C "$1" archive "$2" | tar -x', ROOT, COMMITS[version]);

/** Builds a release from git into `dir`, by its own scripts and with its own dependencies. Answers its program. */
export async function buildRelease(version: keyof typeof COMMITS, dir: string): Promise<string> {
  await checkOutRelease(version, dir);
  await inFolder(dir, "scripts/belfry --version");
  return join(dir, "dist/belfry.js");
}
