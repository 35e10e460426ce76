import { fullId, GROUP_END, groupOf, type Shard } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import { lexIndex, shardsWith } from "../search/indexes.ts";
import type { Store } from "../store.ts";
import { decodeHead, decodeSchedule, type Stamped, type StoredSchedule } from "./record.ts";

const dueScript = loadScript(new URL("./due-schedules.lua", import.meta.url), { acknowledges: false });

export async function readSchedule(
  { redis, keys }: Store,
  queue: string,
  id: string,
): Promise<StoredSchedule | undefined> {
  const key = keys.ofShard(keys.shardOf(queue, id), "schedules");
  const [record, largePayload] = (await redis.command(key, "hmget", key, id, `\0${id}`)) as (Buffer | null)[];
  return record ? decodeSchedule(id, record, largePayload) : undefined;
}

export async function readScheduleHeads(
  { redis, keys }: Store,
  shard: Shard,
  ids: string[],
): Promise<(Stamped | undefined)[]> {
  const key = keys.ofShard(shard, "schedules");
  const records = (await redis.command(key, "hmget", key, ...ids)) as (Buffer | null)[];
  return records.map((record, index) => (record ? decodeHead(ids[index] as string, record) : undefined));
}

export async function dueSchedules(
  store: Store,
  shard: Shard,
  limit: number,
): Promise<{ nowMs: number; due: (Stamped & { occurrenceBytes: number })[] }> {
  type Due = [id: Buffer, head: Buffer, recordBytes: number];
  const [nowMs, ...replies] = await runOnShard<[number, ...Due[]]>(store, dueScript, shard, { limit });
  const due = replies.map(([id, head, recordBytes]) => {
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
  const keys = shardsWith(store, queue, group).map((shard) => store.keys.ofShard(shard, "schedule_index"));
  const index = lexIndex(store, keys, `${tag}\0${fullId("", group)}`, (member) => ({
    queue,
    id: member.slice(tag.length + 1),
  }));
  const ids: string[] = [];
  // Each read gives at least one id.
  for (let isDone = false; !isDone && ids.length <= limit; ) {
    const lastId = ids.at(-1) ?? afterId;
    const { entries, done } = await index.read(
      lastId === undefined ? undefined : { score: 0, member: `${tag}\0${lastId}` },
      limit + 1 - ids.length,
    );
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
