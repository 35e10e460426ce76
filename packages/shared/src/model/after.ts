import type { Duration } from "./duration.ts";
import { fullId } from "./group.ts";

/** The tasks that one waits for, which are its members. */
export interface After {
  queue?: string;
  ids?: string[];
  /** That of the `ids`. */
  group?: string;
  tag?: string;
  delay?: Duration;
  /** It runs even if some of them fail. */
  always?: true;
}

/** How far a task has got with its `after`. */
export interface Waiting {
  /** New each time that it begins to wait, so that news for an earlier wait is not taken. */
  nonce: string;
  /** Its watches give up on it unless it is stored by then. */
  untilMs: number;
  /** When it was created or replaced. A redrive leaves that. */
  acceptedAtMs?: number;
  /** The watches that it has yet to hear the last of, each with its partition. */
  pending: Record<string, number>;
  /** How many members have failed, and the full ids of the first hundred. */
  failed: number;
  failedIds?: string[];
  /** When the last of them ended. */
  endedAtMs: number;
}

export const memberIdsOf = ({ ids = [], group }: After): string[] => ids.map((id) => fullId(id, group));

/** `waiterQueue` is that of the task which has this `after`. */
export function isMember(after: After, waiterQueue: string, task: { queue: string; id: string; tags: string[] }) {
  const isNamed = memberIdsOf(after).includes(task.id) || (after.tag !== undefined && task.tags.includes(after.tag));
  return isNamed && task.queue === (after.queue ?? waiterQueue);
}
