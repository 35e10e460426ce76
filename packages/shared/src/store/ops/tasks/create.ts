import { hash } from "node:crypto";
import { durationMs, type Shard, type Spec, type Target, type When } from "@belfry/shared/model";
import { randomText, StoreFull } from "@belfry/shared/platform";
import {
  DIGEST_LENGTH,
  encodeContent,
  encodeSpec,
  isLargePayload,
  NONCE_LENGTH,
  type Store,
  VERSION_LENGTH,
} from "../../runtime/index.ts";
import type { NewWaiting } from "../after/watch.ts";
import { storedHours } from "../hours/hours.ts";
import { type Answer, requestScript, type TaskRequest } from "./request.ts";

const run = requestScript<TaskRequest, CreateOutcome>("create");
const runForRepeats = requestScript<TaskRequest, CreateOutcome>("create", "allow-oom");

export interface NewTask extends TaskRequest {
  when: When;
  spec: Spec;
  tags: string[];
  payload: string;
  /** The payload without white space between tokens, where that differs. A reformatted repeat is still a repeat. */
  compactPayload?: string;
  /** Its request's Idempotency-Key. */
  requestKey?: string;
  /** What to store in place of `spec`, which a repeat is recognised by. */
  sealedSpec?: Spec;
  /** The version of the queue that the task was checked against. */
  queueVersion: number;
  /** It may only repeat, or replace a task that is unfinished. */
  queueIsFull?: boolean;
  /** Only its group can give it a target. */
  needsEndpoint?: boolean;
  replaces?: boolean;
  /** It is only compared with what is stored. */
  isDryRun?: boolean;
  maxWaitMs?: number;
  /** For one with `after`. */
  waiting?: NewWaiting;
}

/** What a record has of a spec, since scripts do not read that. */
export function forRules({ priority, hours, onFailure, onSuccess }: Spec): object | undefined {
  const callbacks = (onFailure ?? onSuccess) && { onFailure: originOf(onFailure), onSuccess: originOf(onSuccess) };
  return (priority ?? hours ?? callbacks) ? { priority, hours: storedHours(hours), callbacks } : undefined;
}

/** Scripts put it into JSON as it is, and a host's name may have a quote. */
const originOf = (target: Target | undefined): string | undefined =>
  target && ("url" in target ? new URL(target.url).origin.replaceAll('"', "") : "topic");

export type CreateOutcome =
  | "created"
  | "duplicate"
  | "id-in-use"
  | "replaced"
  /** It has replaced one that had finished. */
  | "revived"
  | "unchanged"
  | "version-differs"
  | "too-late"
  | "no-target"
  | "store-full"
  | "queue-full"
  | "stale-queue"
  | "unknown-queue";

/** With `needsCopy`, the partition must have the very version of the queue that each task was checked against. */
export function createTasks(
  store: Store,
  shard: Shard,
  tasks: NewTask[],
  { needsCopy = false } = {},
): Promise<Answer<CreateOutcome>[]> {
  const contents = new Array<string>(tasks.length);
  const requests = tasks.map((task, index) => {
    const spec = encodeSpec(task.sealedSpec ?? task.spec);
    const isLarge = isLargePayload(task.payload);
    const identity = nonceOf(shard, task) + digestOf(task, spec);
    contents[index] = encodeContent(identity, task.tags, spec, isLarge ? "" : task.payload);
    const { runAtMs, delayMs } = task.when as { runAtMs?: number; delayMs?: number };
    return {
      id: task.id,
      ifVersions: task.ifVersions,
      by: task.by,
      wantsTask: task.wantsTask,
      queueVersion: task.queueVersion,
      needsNoCopy: !needsCopy || undefined,
      queueIsFull: task.queueIsFull,
      needsEndpoint: task.needsEndpoint,
      replaces: task.replaces,
      isDryRun: task.isDryRun,
      maxWaitMs: task.maxWaitMs,
      expiresAfterMs: task.spec.expiresAfter && durationMs(task.spec.expiresAfter),
      forRules: forRules(task.spec),
      waiting: task.waiting,
      payloadAt: isLarge ? contents.push(task.payload) : undefined,
      version: randomText(VERSION_LENGTH),
      runAtMs,
      delayMs,
    };
  });
  return run(store, shard, requests, contents).catch((error) => {
    if (!(error instanceof StoreFull)) throw error;
    // A client that repeats a request after a 503 must not be told that its stored task was refused.
    const repeats = requests.map((request) => ({ ...request, storeIsFull: true }));
    return runForRepeats(store, shard, repeats, contents.slice(0, tasks.length));
  });
}

function nonceOf({ queue }: Shard, { id, requestKey }: NewTask): string {
  if (!requestKey) return randomText(NONCE_LENGTH);
  return hash("sha256", `${queue}\0${id}\0${requestKey}`, "base64url").slice(0, NONCE_LENGTH);
}

/** Recognises a repeat. A client's retry has a new trace, so that is left out. */
function digestOf(task: NewTask, storedSpec: string): string {
  const isAsStored = !task.spec.traceparent && (task.sealedSpec ?? task.spec) === task.spec;
  const spec = isAsStored ? storedSpec : encodeSpec({ ...task.spec, traceparent: undefined, tracestate: undefined });
  const when = "runAtMs" in task.when ? task.when.runAtMs : `+${task.when.delayMs}`;
  const text = `${when}\0${task.tags.toSorted().join("\n")}\0${spec}\0${task.compactPayload ?? task.payload}`;
  return hash("sha256", text, "base64url").slice(0, DIGEST_LENGTH);
}
