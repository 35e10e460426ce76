import type { Duration } from "./duration.ts";
import type { GroupSettings } from "./group.ts";
import type { Hours } from "./hours.ts";
import type { Retry } from "./retry.ts";
import type { Target } from "./task.ts";

export interface QueueSettings {
  target?: Target;
  retry?: Retry;
  timeout?: Duration;
  expiresAfter?: Duration;
  retention?: Duration;
  deadRetention?: Duration;
  onFailure?: Target;
  onSuccess?: Target;
  /** It delivers nothing, and users take its tasks. */
  pull?: true;
  /** How long an open attempt lasts without a heartbeat. */
  lease?: Duration;
  concurrency?: number;
  rate?: { limit: number; per: Duration };
  breaker?: { failures: number; cooldown: Duration };
  perGroup?: GroupSettings;
  spread?: Duration;
  maxTasks?: number;
  hours?: Hours;
  bundle?: { max: number; wait?: Duration };
  allowedTargets?: string[];
  keepPayloads?: boolean;
  keepResponse?: boolean;
}

/** What may keep a queue's due tasks from starting. */
export const HOLDS = ["paused", "rate", "concurrency", "breaker", "slots", "group", "consumer"] as const;
export type Hold = (typeof HOLDS)[number];

/** What one task may wait on. */
export const WAITS = [...HOLDS, "backoff", "hours", "tasks", "bundle"] as const;
export type Wait = (typeof WAITS)[number];

/** Whether its attempts need permits. */
export const isLimited = ({ concurrency, rate, breaker }: QueueSettings): boolean =>
  Boolean(concurrency ?? rate ?? breaker);

/** Whether users' code may hold its attempts. */
export const opensAttempts = ({ pull, lease }: QueueSettings): boolean => Boolean(pull ?? lease);

/** In a pull queue. */
export const DEFAULT_LEASE: Duration = "30s";

export interface SigningSecret {
  secret: string;
  /** Set by a rotation. Until then it signs beside its successor. */
  expiresAtMs?: number;
}

export interface QueueDocument {
  createdAtMs: number;
  settings: QueueSettings;
  /** Newest first. */
  secrets: SigningSecret[];
  /** Encrypts its groups' endpoints. In a store that encrypts, it does so for the headers of its tasks and schedules too. */
  headerKey?: string;
  paused?: boolean;
  /** `closing`: a deletion or a change of `pull` is checking that the queue is empty, and a new task calls it off. `deleting`: decided. */
  phase?: "closing" | "deleting";
}

export interface Queue extends QueueDocument {
  name: string;
  version: number;
}

export const DEFAULT_RETENTION: Duration = "24h";

export const SECRET_PREFIX = "whsec_";

export function currentSecrets(secrets: SigningSecret[], nowMs: number): SigningSecret[] {
  return secrets.filter(({ expiresAtMs }) => expiresAtMs === undefined || expiresAtMs > nowMs);
}

/*
 * Belfry's own work lives in side queues, whose names have a colon that users' names cannot have. It stays out of
 * the queue's counts and limits.
 */
export const noticesOf = (queue: string): string => `${queue}:notices`;
/** Only a name: that of the timer of the queue's schedules, under which metrics show those that are overdue. */
export const schedulesOf = (queue: string): string => `${queue}:schedules`;
/** Holds the records of a deleted queue, until a poller has cleared them. */
export const leftoversOf = (queue: string, version: number): string => `${queue}:deleted:${version}`;
export const isLeftovers = (name: string): boolean => name.includes(":deleted:");
/** The users' queue that a side queue belongs to. Any other is its own. */
export const parentOf = (name: string): string => name.split(":", 1)[0] as string;
export const isSideQueue = (name: string): boolean => name.includes(":");
