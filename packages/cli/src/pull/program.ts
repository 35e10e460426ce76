import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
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

/** It ended as programs do that are told to stop, and it was not Belfry that told it. */
export class Stopped extends Error {}

const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

const WHY_NOT: Record<string, string> = {
  ENOENT: "it was not found, or the program that its first line names was not",
  EACCES: "it is not executable",
};

const children = new Set<ChildProcess>();

/** With whatever it has started. Answers whether any of that is left. */
function signalGroup(child: ChildProcess, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-(child.pid as number), name);
  } catch {
    return false;
  }
}

async function stopGroup(child: ChildProcess): Promise<void> {
  const killAtMs = performance.now() + GRACE_MS;
  signalGroup(child, "SIGTERM");
  while (signalGroup(child, 0) && performance.now() < killAtMs) await sleep(20);
  signalGroup(child, "SIGKILL");
}

/** It reads on when our own is closed, so that the program does not wait for ever. */
async function passOnErrors(from: Readable, hear: (text: string) => void): Promise<void> {
  for await (const text of from.setEncoding("utf8")) {
    hear(text);
    await new Promise((resolve) => process.stderr.write(text, resolve));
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
    TRACESTATE: task.tracestate,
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
  const bytes = task.bodyBase64 && Buffer.from(task.bodyBase64, "base64");
  child.stdin.on("error", () => undefined).end(bytes ?? task.body ?? (task.payload as RawJson | undefined)?.text);
  let tail = "";
  const passed = passOnErrors(child.stderr, (text) => {
    tail = (tail + text).slice(-TAIL_LENGTH);
  }).catch(() => undefined);

  let stopped: Promise<void> | undefined;
  const stop = (): void => {
    stopped = stopGroup(child);
  };
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  const [code, killedBy] = await once(child, "exit");
  signal.removeEventListener("abort", stop);
  // The task may be starting elsewhere, so nothing of this attempt may stay.
  await stopped;
  children.delete(child);
  await Promise.race([passed, sleep(LAST_OUTPUT_MS)]);
  if (code === 0) return;
  // A shell reports its child's signal as 128 more.
  const wasTold = !stopped && STOP_SIGNALS.some((name) => killedBy === name || code === 128 + constants.signals[name]);
  const message = [killedBy ? `killed by ${killedBy}` : `exit code ${code}`, tail.trim()].filter(Boolean).join(": ");
  throw wasTold ? new Stopped(message) : new Error(message);
}
