import { shardKey, type Task } from "@belfry/shared/model";
import { chunks, groupBy } from "@belfry/shared/platform";
import { command, decodeRecord, SCRIPT_TASKS, type Store } from "../../runtime/index.ts";

export interface TaskName {
  queue: string;
  id: string;
}

/** One task with its payload, both read at the same moment. */
export async function readTask(store: Store, { queue, id }: TaskName): Promise<Task | undefined> {
  const key = store.keys.ofShard(store.keys.shardOf(queue, id), "records");
  const [record, largePayload] = await command<(Buffer | null)[]>(store, "hmget", key, id, `\0${id}`);
  return record ? decodeRecord(id, record, largePayload) : undefined;
}

/** Many tasks, in the order asked for, without their large payloads. */
export async function readRecords(store: Store, names: TaskName[]): Promise<(Task | undefined)[]> {
  const tasks = new Array<Task | undefined>(names.length).fill(undefined);
  const wanted = names.map(({ queue, id }, index) => ({ id, index, shard: store.keys.shardOf(queue, id) }));
  async function read(batch: typeof wanted): Promise<void> {
    const key = store.keys.ofShard((batch[0] as (typeof wanted)[number]).shard, "records");
    const records = await command<(Buffer | null)[]>(store, "hmget", key, ...batch.map(({ id }) => id));
    for (const [at, { id, index }] of batch.entries()) if (records[at]) tasks[index] = decodeRecord(id, records[at]);
  }
  const byShard = [...groupBy(wanted, ({ shard }) => shardKey(shard)).values()];
  await Promise.all(byShard.flatMap((all) => chunks(all, SCRIPT_TASKS)).map(read));
  return tasks;
}
