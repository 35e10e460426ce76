import { isSideQueue, MINUTE_MS } from "@belfry/shared/model";
import { command, metaScript, readList, type Store } from "../../runtime/index.ts";
import { readQueues } from "../queues/document.ts";
import { readRecords } from "../tasks/read.ts";

const addFailures = metaScript<{ queue: string; attempts: number; last: string }[]>("count-failures");

const QUEUES_PER_FLUSH = 200;
const ERROR_LENGTH = 200;
/** One or two failures say little about a queue, unless a task has died of them. */
const LEAST_ATTEMPTS = 3;
/** Longer than the default's longest wait for a retry. */
const FORGET_AFTER_MS = 65 * MINUTE_MS;

/** A queue's failed attempts since its last success. */
export interface Failures {
  attempts: number;
  sinceMs: number;
  error: string;
}

/** What one process has seen of each queue's attempts, between two flushes. */
export class Outcomes {
  readonly #succeeded = new Set<string>();
  readonly #failed = new Map<string, { attempts: number; last: string }>();

  succeeded(queue: string): void {
    this.#succeeded.add(queue);
  }

  failed(queue: string, kind: "retry" | "dead", error = ""): void {
    const { attempts = 0, last = "" } = this.#failed.get(queue) ?? {};
    // A death stays in the run, whatever fails after it.
    const worst = last.startsWith("dead") ? "dead" : kind;
    if (!isSideQueue(queue)) this.#failed.set(queue, { attempts: attempts + 1, last: `${worst} ${error}` });
  }

  async flush(store: Store): Promise<void> {
    const key = store.keys.meta("failures");
    const listed = this.#succeeded.size > 0 ? await readList(store, "hkeys", key) : [];
    const recovered = listed.filter((queue) => this.#succeeded.has(queue));
    if (recovered.length > 0) await command(store, "hdel", key, ...recovered);
    const failing = [...this.#failed]
      .filter(([queue]) => !this.#succeeded.has(queue))
      .slice(0, QUEUES_PER_FLUSH)
      .map(([queue, { attempts, last }]) => ({ queue, attempts, last: last.slice(0, ERROR_LENGTH).toWellFormed() }));
    if (failing.length > 0) await addFailures(store, failing);
  }
}

/** Nobody reports on an attempt whose lease has lapsed. So this counts those of the tasks that have died of it. */
export async function countSilentDeaths(store: Store, queue: string, ids: string[]): Promise<void> {
  const outcomes = new Outcomes();
  const names = ids.map((id) => ({ queue, id }));
  for (const task of await readRecords(store, names))
    if (task?.state === "dead") outcomes.failed(queue, "dead", "its lease lapsed ten times in a row");
  await outcomes.flush(store);
}

/** The queues in which every recent attempt has failed. It also forgets those that have gone quiet, or were deleted. */
export async function readFailures(store: Store): Promise<Map<string, Failures>> {
  const key = store.keys.meta("failures");
  const stored = Object.entries(await command<Record<string, Buffer>>(store, "hgetall", key));
  const names = stored.map(([name]) => name);
  const queues = await readQueues(store, names);
  const [failing, over] = [new Map<string, Failures>(), [] as string[]];
  for (const [index, [name, text]] of stored.entries()) {
    const words = text.toString().split(" ");
    const [attempts = 0, sinceMs = 0, lastMs = 0] = words.map(Number);
    if (!queues[index] || store.clock.nowMs() > lastMs + FORGET_AFTER_MS) over.push(name);
    else if (attempts >= LEAST_ATTEMPTS || words[3] === "dead")
      failing.set(name, { attempts, sinceMs, error: words.slice(4).join(" ") });
  }
  if (over.length > 0) await command(store, "hdel", key, ...over);
  return failing;
}
