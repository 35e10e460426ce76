import type { Shard, Task } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { VERSION_LENGTH } from "../lib/layout.ts";
import { decodeRecord } from "../lib/record.ts";
import { runOnShard, type Script } from "../lib/script.ts";
import type { Store } from "../store.ts";

export interface TaskRequest {
  id: string;
  /** The request holds only for these versions; "*" is any. */
  ifVersions?: string[];
  /** The name of the caller's key. */
  by?: string;
  /** Hand back the task with the outcome. */
  wantsTask?: boolean;
}

export interface Answer<Outcome extends string> {
  outcome: Outcome;
  task?: Task;
}

type Reply = Buffer | [outcome: Buffer, record: Buffer, largePayload: Buffer | null];

export function withNewVersions(requests: TaskRequest[]): TaskRequest[] {
  return requests.map((request) => ({ ...request, version: randomText(VERSION_LENGTH) }));
}

/** Runs a script that is built on requests.lua. */
export async function serve<Outcome extends string>(
  store: Store,
  script: Script,
  shard: Shard,
  requests: TaskRequest[],
  { extra, needsCopy }: { extra?: string[]; needsCopy?: boolean } = {},
): Promise<Answer<Outcome>[]> {
  const replies = await runOnShard<Reply[]>(store, script, shard, { requests, needsCopy }, extra);
  return requests.map(({ id }, index) => {
    const reply = replies[index] as Reply;
    if (!Array.isArray(reply)) return { outcome: reply.toString() as Outcome };
    return { outcome: reply[0].toString() as Outcome, task: decodeRecord(id, reply[1], reply[2]) };
  });
}
