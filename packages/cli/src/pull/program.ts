import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { TakenTask } from "@belfry/client";
import type { RawJson } from "@belfry/shared/input";

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 10_000;
/** With the exit code, this fits the 1,000 characters that a task's history keeps. */
const TAIL_LENGTH = 900;
/** What the program left in the background may hold its standard error open for ever. */
const LAST_OUTPUT_MS = 500;

export interface Program {
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Where its standard output goes. */
  output: NodeJS.WriteStream;
}

/** It never ran, so the task is not to blame. */
export class CannotStart extends Error {}

const WHY_NOT: Record<string, string> = { ENOENT: "it was not found", EACCES: "it is not executable" };

const children = new Set<ChildProcess>();

/** With whatever it has started. */
function signalGroup(child: ChildProcess, name: NodeJS.Signals): void {
  try {
    process.kill(-(child.pid as number), name);
  } catch {
    // It has ended.
  }
}

export function killPrograms(): void {
  for (const child of children) signalGroup(child, "SIGKILL");
}

function variablesOf(task: TakenTask): NodeJS.ProcessEnv {
  return {
    BELFRY_TASK_ID: task.id,
    BELFRY_GROUP: task.group,
    BELFRY_SCHEDULE_ID: task.scheduleId,
    BELFRY_ATTEMPT: String(task.attempt),
    BELFRY_ATTEMPT_TOKEN: task.token,
    BELFRY_RUN_AT: task.runAt,
    BELFRY_WEBHOOK_ID: task.webhookId,
    TRACEPARENT: task.traceparent,
  };
}

/** Runs the program for one task, and throws unless it exits with 0. A task's text is never part of its command line. */
export async function runProgram(
  { command, args, env, output }: Program,
  task: TakenTask,
  signal: AbortSignal,
): Promise<void> {
  // In a process group of its own, so that Ctrl-C lets it finish.
  const child = spawn(command, args, {
    env: { ...env, ...variablesOf(task) },
    stdio: ["pipe", output, "pipe"],
    detached: true,
  });
  await once(child, "spawn").catch((error) => {
    throw new CannotStart(`${command} cannot be started: ${WHY_NOT[error.code] ?? error.code}.`);
  });
  children.add(child);
  // A program need not read its input.
  child.stdin.on("error", () => undefined).end(task.body ?? (task.payload as RawJson | undefined)?.text);
  let tail = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    tail = (tail + text).slice(-TAIL_LENGTH);
  });
  child.stderr.pipe(process.stderr, { end: false });

  let killer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup(child, "SIGTERM");
    killer = setTimeout(() => signalGroup(child, "SIGKILL"), GRACE_MS);
  };
  signal.addEventListener("abort", stop);
  const [code, killedBy] = await once(child, "exit");
  signal.removeEventListener("abort", stop);
  clearTimeout(killer);
  // The task may be starting elsewhere, so nothing of this attempt may stay.
  if (signal.aborted) signalGroup(child, "SIGKILL");
  children.delete(child);
  await Promise.race([finished(child.stderr).catch(() => undefined), sleep(LAST_OUTPUT_MS)]);
  if (code !== 0)
    throw new Error([killedBy ? `killed by ${killedBy}` : `exit code ${code}`, tail.trim()].filter(Boolean).join(": "));
}
