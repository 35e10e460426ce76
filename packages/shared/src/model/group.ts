import type { Duration } from "./duration.ts";
import type { Hours } from "./hours.ts";
import type { QueueSettings, SigningSecret } from "./queue.ts";
import type { HttpTarget } from "./task.ts";

/** A queue's `perGroup`, or one group's own. */
export interface GroupSettings {
  concurrency?: number;
  ordered?: boolean;
  rate?: { limit: number; per: Duration };
  breaker?: { failures: number; cooldown: Duration; pauseAfter?: Duration };
  pauseOnDead?: boolean;
  /** Only a group's own settings have them. */
  hours?: Hours;
  /** The hour in which messages last brought them along. Such settings are forgotten after a while. */
  usedAtMs?: number;
}

/** Why Belfry itself has paused a group. */
export const PAUSE_REASONS = ["failing", "dead"] as const;

/** What makes a group a customer's endpoint. It may be given secrets before it has a target. */
export interface Endpoint {
  target?: HttpTarget;
  /** Newest first. */
  secrets: SigningSecret[];
}

const ONLY_PUBLIC = ["public"];

/** Where a group's target may lead. It is a stranger's URL. */
export const allowedForGroups = ({ allowedTargets }: QueueSettings): string[] => allowedTargets ?? ONLY_PUBLIC;

/*
 * An id is unique only within its group. So a task or schedule is stored under its full id: the group, this separator
 * and the id that users gave. Outside a group the two are the same. No name has a control character.
 */
export const GROUP_END = "\x1f";

export const fullId = (id: string, group?: string | null): string => (group ? group + GROUP_END + id : id);

export function groupOf(id: string): string | undefined {
  const endAt = id.indexOf(GROUP_END);
  return endAt < 0 ? undefined : id.slice(0, endAt);
}

/** The id that users know. */
export const ownId = (id: string): string => id.slice(id.indexOf(GROUP_END) + 1);

/** For logs and keys of records. It cannot be taken apart again, since either part may have a slash. */
export const readableId = (id: string): string => id.replace(GROUP_END, "/");
