import type { Shard, Task } from "@belfry/shared/model";
import { decodeRecord, type Store, sharedScript } from "../../runtime/index.ts";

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

/** A script that is built on requests.lua. */
export function requestScript<Request extends TaskRequest, Outcome extends string>(name: string, flags?: string) {
  type Reply = { outcomes: Outcome[]; raw: ([record: Buffer, largePayload: Buffer | null] | null)[] };
  const run = sharedScript<Request[], Reply>(name, { acknowledges: true, flags });
  return async (store: Store, shard: Shard, requests: Request[], attached?: string[]): Promise<Answer<Outcome>[]> => {
    const { outcomes, raw } = await run(store, shard, requests, requests.length, attached);
    return requests.map(({ id }, index) => {
      const [outcome, stored] = [outcomes[index] as Outcome, raw[index]];
      return stored ? { outcome, task: decodeRecord(id, ...stored) } : { outcome };
    });
  };
}
