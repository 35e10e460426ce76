import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { SetupError, sleep, withDeadline } from "@belfry/shared/platform";

export interface Child {
  pid: number;
  exited: Promise<void>;
  isRunning(): boolean;
  /** The signal that ended it, if one did. */
  killedBy(): NodeJS.Signals | null;
  /** Sends the signal and waits. After SIGTERM, a process that has not gone in time is killed. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export interface Launch {
  command: string;
  args: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Its output goes here, or else to ours. */
  logFile?: string;
  stopWithinMs?: number;
}

/** Reads our end of a pipe, which closes however we die, and then stops the program. So kill -9 leaves no orphan. */
const TETHER = 'exec 3<&0; (read _ <&3; kill -CONT $$; kill $$) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';

export function launch({ command, args, cwd, env, logFile, stopWithinMs = 30_000 }: Launch): Child {
  const output = logFile ? openSync(logFile, "w") : "inherit";
  // In a process group of its own, so that Ctrl-C reaches only us, and we can stop things in the right order.
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", command, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", output, output],
  });
  if (typeof output === "number") closeSync(output);
  const exited = new Promise<void>((resolve) => child.once("exit", () => resolve()).once("error", () => resolve()));
  return {
    pid: child.pid as number,
    exited,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    killedBy: () => child.signalCode,
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      await withDeadline(exited, stopWithinMs).catch(() => child.kill("SIGKILL"));
      await exited;
    },
  };
}

/** Redis may take minutes to load tens of millions of tasks. */
const READY_WITHIN_MS = 15 * 60_000;

/** Starts a server, and waits for the line in its log that says that it serves. */
export async function launchServer(
  name: string,
  options: Launch & { logFile: string },
  ready: RegExp,
  signal?: AbortSignal,
): Promise<Child> {
  const child = launch(options);
  const giveUpAtMs = performance.now() + READY_WITHIN_MS;
  while (child.isRunning() && !signal?.aborted && performance.now() < giveUpAtMs) {
    if (ready.test(readFileSync(options.logFile, "utf8"))) return child;
    await sleep(25, signal);
  }
  await child.stop();
  signal?.throwIfAborted();
  const last = readFileSync(options.logFile, "utf8")
    .split("\n")
    .filter((line) => /^\S/.test(line))
    .slice(-3);
  throw new SetupError(`${name} did not start. Its log, ${options.logFile}, ends: ${last.join(" | ").slice(-600)}`);
}
