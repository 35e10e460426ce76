import { fullId, GROUP_END, groupOf, type Shard } from "@belfry/shared/model";
import { command, type Store, shardScript } from "../../runtime/index.ts";
import { lexIndex } from "../search/indexes.ts";
import { decodeHead, decodeSchedule, type Stamped, type StoredSchedule } from "./record.ts";

type Due = [id: Buffer, head: Buffer, recordBytes: number];

const readDue = shardScript<{ limit: number }, { nowMs: number; raw: Due[] }>("due-schedules");

export async function readSchedule(store: Store, queue: string, id: string): Promise<StoredSchedule | undefined> {
  const key = store.keys.ofShard(store.keys.shardOf(queue, id), "schedules");
  const [record, largePayload] = await command<(Buffer | null)[]>(store, "hmget", key, id, `\0${id}`);
  return record ? decodeSchedule(id, record, largePayload) : undefined;
}

export async function readScheduleHeads(store: Store, shard: Shard, ids: string[]): Promise<(Stamped | undefined)[]> {
  const records = await command<(Buffer | null)[]>(store, "hmget", store.keys.ofShard(shard, "schedules"), ...ids);
  return records.map((record, index) => (record ? decodeHead(ids[index] as string, record) : undefined));
}

export async function dueSchedules(
  store: Store,
  shard: Shard,
  limit: number,
): Promise<{ nowMs: number; due: (Stamped & { occurrenceBytes: number })[] }> {
  const { nowMs, raw } = await readDue(store, shard, { limit });
  const due = raw.map(([id, head, recordBytes]) => {
    const stamped = decodeHead(String(id), head);
    return { ...stamped, occurrenceBytes: recordBytes + (stamped.schedule.largePayloadBytes ?? 0) };
  });
  return { nowMs, due };
}

/** Up to `limit` of a queue's schedules, or of those with a tag or in a group, in the order of their full ids. */
export async function scheduleIds(
  store: Store,
  queue: string,
  { tag = "", group, afterId, limit }: { tag?: string; group?: string; afterId?: string; limit: number },
): Promise<{ ids: string[]; hasMore: boolean }> {
  const keys = store.keys.shardsWith(queue, group).map((shard) => store.keys.ofShard(shard, "schedule_index"));
  const nameOf = (member: string) => ({ queue, id: member.slice(tag.length + 1) });
  const index = lexIndex(store, keys, `${tag}\0${fullId("", group)}`, nameOf);
  const ids: string[] = [];
  // Each read gives at least one id.
  for (let isDone = false; !isDone && ids.length <= limit; ) {
    const lastId = ids.at(-1) ?? afterId;
    const after = lastId === undefined ? undefined : { score: 0, member: `${tag}\0${lastId}` };
    const { entries, done } = await index.read(after, limit + 1 - ids.length);
    ids.push(...entries.map(({ id }) => id));
    isDone = done;
  }
  return { ids: ids.slice(0, limit), hasMore: ids.length > limit };
}

/** Up to `limit` of the groups that have a schedule with this id. */
export async function groupsWithSchedule(store: Store, queue: string, id: string, limit: number): Promise<string[]> {
  const { ids } = await scheduleIds(store, queue, { tag: GROUP_END + id, limit });
  return ids.flatMap((found) => groupOf(found) ?? []);
}
