import { shardKey, type Task } from "@belfry/shared/model";
import { chunks, groupBy } from "@belfry/shared/platform";
import { decodeRecord } from "../lib/record.ts";
import { SCRIPT_TASKS } from "../lib/script.ts";
import type { Store } from "../store.ts";

export interface TaskName {
  queue: string;
  id: string;
}

/** One task with its payload, both read at the same moment. */
export async function readTask({ redis, keys }: Store, { queue, id }: TaskName): Promise<Task | undefined> {
  const key = keys.ofShard(keys.shardOf(queue, id), "records");
  const [record, largePayload] = (await redis.command(key, "hmget", key, id, `\0${id}`)) as (Buffer | null)[];
  return record ? decodeRecord(id, record, largePayload) : undefined;
}

/** Many tasks, in the order asked for, without their large payloads. */
export async function readRecords({ redis, keys }: Store, names: TaskName[]): Promise<(Task | undefined)[]> {
  const tasks = new Array<Task | undefined>(names.length).fill(undefined);
  const wanted = names.map(({ queue, id }, index) => ({ id, index, shard: keys.shardOf(queue, id) }));
  const batches = [...groupBy(wanted, ({ shard }) => shardKey(shard)).values()].flatMap((all) =>
    chunks(all, SCRIPT_TASKS),
  );
  await Promise.all(
    batches.map(async (batch) => {
      const key = keys.ofShard((batch[0] as (typeof wanted)[number]).shard, "records");
      const records = (await redis.command(key, "hmget", key, ...batch.map(({ id }) => id))) as (Buffer | null)[];
      for (const [at, { id, index }] of batch.entries()) {
        const record = records[at];
        if (record) tasks[index] = decodeRecord(id, record);
      }
    }),
  );
  return tasks;
}
