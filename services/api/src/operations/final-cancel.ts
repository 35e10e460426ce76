import { ownId, RESERVED_ID_PREFIX, type Shard } from "@belfry/shared/model";
import {
  type Answer,
  type CancelOutcome,
  type CancelRequest,
  cancelTasks,
  closeIds,
  confirmQueues,
  ensureQueue,
  groupsWithTask,
  type QueueRoom,
  type Store,
} from "@belfry/shared/store";
import { tooManyQueues } from "../tasks/problems.ts";

/** Cancels one task, and closes its id even where the task and its queue are yet to come. */
export async function cancelFinally(
  store: Store,
  shard: Shard,
  requests: CancelRequest[],
  room?: QueueRoom,
): Promise<Answer<CancelOutcome>[]> {
  // A task that exists comes first, since that also works on a full Redis.
  const answers = await cancelTasks(store, shard, requests);
  // With If-Match, the request is only about a task that exists. And no POST can bring one of Belfry's own ids.
  const mayYetCome = requests.every(({ id, ifVersions }) => !ifVersions && !ownId(id).startsWith(RESERVED_ID_PREFIX));
  if (answers[0]?.outcome !== "missing" || !mayYetCome) return answers;
  // The caller may have left out the group, or named the wrong one, and must not be told that the task is cancelled.
  const id = ownId((requests[0] as CancelRequest).id);
  if ((await groupsWithTask(store, shard.queue, id, 1, ({ closesId }) => !closesId)).length > 0) return answers;
  if ((await ensureQueue(store, shard.queue, room)) === "too-many") throw tooManyQueues();
  await confirmQueues(store);
  return closeIds(store, shard, requests);
}
