import { BatchError, BelfryError, ConnectionError, type ItemResult, mayPass, type Problem } from "./errors.ts";
import { bodyOf } from "./json.ts";
import type { Call, Transport } from "./transport.ts";
import type { BulkResult } from "./types.ts";

export const MAX_ITEMS = 1000;
/** A character takes at most three bytes, and a request at most 16 MiB. */
const MAX_CHARACTERS = 4 * 1024 * 1024;

/** How many of these fit one request. The first always goes, so that Belfry can say what is wrong with it. */
export function firstBatchOf(bodies: string[]): number {
  let size = 0;
  const unfit = bodies.findIndex(({ length }, index) => {
    size += length;
    return index === MAX_ITEMS || (index > 0 && size > MAX_CHARACTERS);
  });
  return unfit < 0 ? bodies.length : unfit;
}

/** Sends any number of items in requests that fit, and again those that met an outage. It throws if any failed. */
export async function sendBatches(
  transport: Transport,
  route: string,
  field: string,
  items: { id: string | number; group?: string | number; after?: object }[],
  call: Pick<Call, "headers" | "query" | "waitMs">,
): Promise<ItemResult[]> {
  const bodies = items.map(bodyOf);
  const results: ItemResult[] = [];
  const settle = (index: number, status: number, error?: ItemResult["error"]): void => {
    results[index] = { id: String(items[index]?.id), status, error };
  };

  const groupAt = (index: number): string => String(items[index]?.group ?? "");

  let pending = [...items.keys()];
  try {
    for (let tries = 0; ; tries++) {
      // Once an item has met an outage, the later ones of its group wait for the next try, and so keep their order.
      const interrupted = new Map<string, ItemResult>();
      // A task with `after` goes after no item that may yet be sent again, since it would not wait for that.
      let unstored: ItemResult | undefined;
      const holdOf = (index: number): ItemResult | undefined =>
        (items[index]?.after && unstored) || interrupted.get(groupAt(index));
      for (let at = 0; at < pending.length; ) {
        const next = pending.slice(at, at + MAX_ITEMS);
        const all = next.slice(0, firstBatchOf(next.map((index) => bodies[index] as string)));
        at += all.length;
        const batch = all.filter((index) => {
          const hold = holdOf(index);
          if (hold) settle(index, hold.status, hold.error);
          return !hold;
        });
        if (batch.length === 0) continue;
        const body = `{"${field}":[${batch.map((index) => bodies[index]).join(",")}]}`;
        const reply = await transport
          .json<{ results: { status: number; error?: Problem }[] }>("POST", route, {
            body,
            ...call,
            repeatable: true,
            isPlain: true,
          })
          .catch((error) => {
            if (!(error instanceof BelfryError) || error.code !== "too_large") throw error;
            for (const index of batch) settle(index, error.status, error);
            return { results: [] };
          });
        // A key's rate cuts a batch short. The rest lead the next, which waits for the rate.
        const cutAt = transport.retries > 0 ? reply.results.findIndex(({ error }) => error?.retryAfterMs) : -1;
        if (cutAt > 0) at -= all.length - all.indexOf(batch.splice(cutAt)[0] as number);
        for (const [place, { status, error }] of reply.results.slice(0, batch.length).entries())
          settle(batch[place] as number, status, error && new BelfryError(error));
        for (const index of batch) {
          const result = results[index] as ItemResult;
          if (result.status === 503 && groupAt(index)) interrupted.set(groupAt(index), result);
          if (result.status >= 429) unstored ??= result;
        }
      }
      pending = pending.filter((index) => results[index]?.status === 503);
      if (pending.length === 0 || tries >= transport.retries) break;
      await transport.backOff(tries);
    }
  } catch (error) {
    // Once anything may have been stored, the caller needs the ids, to try again without making tasks twice.
    if (!(error instanceof ConnectionError || error instanceof BelfryError)) throw error;
    if (results.length === 0 && !mayPass(error)) throw error;
    for (const index of items.keys())
      if (!results[index]) settle(index, error instanceof BelfryError ? error.status : 0, error);
  }
  if (results.some(({ error }) => error)) throw new BatchError(results);
  return results;
}

/** Far more than any store holds, at 1,000 or more a call. */
const MAX_CALLS = 1_000_000;

/** Repeats a bulk action until it has no more. The answer is the last reply, with the whole counts. */
export async function untilDone<Reply extends BulkResult & { gone?: number }>(
  call: () => Promise<Reply>,
  once = false,
): Promise<Reply> {
  let [count, gone] = [0, 0];
  for (let calls = 1; ; calls++) {
    const reply = await call();
    [count, gone] = [count + reply.count, gone + (reply.gone ?? 0)];
    if (!reply.hasMore || once || calls === MAX_CALLS) return { ...reply, count, ...("gone" in reply && { gone }) };
  }
}
