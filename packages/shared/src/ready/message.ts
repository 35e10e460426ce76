import { limits, PRIORITIES, QUEUE_NAME, type Ref, type ShardRefs } from "@belfry/shared/model";

/** `[[queue, partition, [[id, version, dueAtMs, host, isReminder, priority?], …]], …]` */
export function encodeRefs(batches: ShardRefs[]): string {
  return JSON.stringify(batches.map(({ shard, refs }) => [shard.queue, shard.partition, refs.map(encodeRef)]));
}

function encodeRef({ id, version, dueAtMs, host = "", isReminder = false, priority }: Ref): unknown[] {
  const always = [id, version, dueAtMs, host, Number(isReminder)];
  return priority ? [...always, priority] : always;
}

/** Undefined for a message that no poller wrote. Anyone who can reach the topic can write to it. */
export function decodeRefs(text: string, partitionCount: number): ShardRefs[] | undefined {
  try {
    return JSON.parse(text).map(([queue, partition, refs]: [string, number, unknown[][]]): ShardRefs => {
      const known = QUEUE_NAME.test(queue.replace(/:notices$/, "")) && Number.isInteger(partition);
      if (!known || partition < 0 || partition >= partitionCount) throw new Error("not a shard");
      return { shard: { queue, partition }, refs: refs.map(decodeRef) };
    });
  } catch {
    return undefined;
  }
}

function decodeRef([id, version, dueAtMs, host, isReminder, priority]: unknown[]): Ref {
  if (!isName(id) || !isName(version) || !Number.isSafeInteger(dueAtMs)) throw new Error("not a ref");
  return {
    id,
    version,
    dueAtMs: dueAtMs as number,
    priority: PRIORITIES.includes(priority as number) ? (priority as number) : undefined,
    host: isName(host) ? host : undefined,
    isReminder: isReminder === 1 || undefined,
  };
}

/** A field that begins with NUL is a payload, which a script must never read as a record. */
function isName(value: unknown): value is string {
  return (
    typeof value === "string" && value.length <= 3 * limits.idBytes && value.charCodeAt(0) > 0 && value.isWellFormed()
  );
}
