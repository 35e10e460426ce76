/** Such as "30s", "1h 30m" or "PT15M". A bare number is refused, because it names no unit. */
export type Duration = string;
/** A Date, a time as text, or a count since 1970. */
export type Time = Date | string | number;

export type State = "scheduled" | "running" | "succeeded" | "dead" | "cancelled" | "expired";
export type Hold = "paused" | "rate" | "concurrency" | "breaker" | "slots" | "group" | "consumer";

export type Wait = Hold | "backoff" | "hours" | "tasks" | "bundle";

export type Target =
  | { url: string; method?: "POST" | "PUT" | "PATCH" | "DELETE" | "GET"; headers?: Record<string, string> }
  | { topic: string; key?: string; headers?: Record<string, string> };

/** A queue's or a group's target may also say how to prove who Belfry is. Replies mask `clientSecret` and `key`. */
export type QueueTarget = Target & {
  oauth2?: {
    tokenUrl: string;
    clientId: string;
    clientSecret: string;
    scope?: string;
    audience?: string;
    /** How the id and the secret are sent. By default "basic" is tried, and then "form". */
    auth?: "basic" | "basic-raw" | "form";
    /** Further fields of the request, such as `resource`. */
    params?: Record<string, string>;
  };
  /** PEM text. */
  tls?: { ca?: string; cert?: string; key?: string };
};

/** A W3C trace context, which the delivery goes on with. */
export interface Trace {
  traceparent?: string;
  tracestate?: string;
}

export interface Retry {
  maxAttempts?: number;
  initialDelay?: Duration;
  maxDelay?: Duration;
  factor?: number;
  jitter?: boolean;
  /** Exact waits, in place of the fields above. */
  delays?: Duration[];
}

/** When attempts may start. A task's, its group's and its queue's combine field by field, in that order. */
export interface Hours {
  /** Such as "09:00". It needs `to` and `timezone`. */
  from?: string;
  /** Not included. Before `from`, it is on the next day. */
  to?: string;
  days?: ("mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun")[];
  timezone?: string;
}

/** The tasks to wait for: those with these `ids`, or those that have this `tag` now. */
export interface After extends InGroup {
  /** Theirs. By default, the task's own. */
  queue?: string;
  ids?: (string | number)[];
  tag?: string;
  /** From the end of the last one. */
  delay?: Duration;
  /** Run even if some are dead, expired or cancelled. */
  always?: boolean;
}

export interface TagCounts {
  counts: Record<State, number>;
  /** False where Belfry has stopped counting, at about 100,000. */
  exact: boolean;
}

/** What a task or schedule may inherit from its queue. */
export interface Defaults {
  target?: Target;
  retry?: Retry;
  timeout?: Duration;
  expiresAfter?: Duration;
  hours?: Hours;
}

export interface Content extends Defaults {
  /** From 1, which starts first, to 5. 3 by default. */
  priority?: number;
  /** Any JSON value. A RawJson is sent as it is written. */
  payload?: unknown;
  body?: string;
  /** Any bytes, in place of either. */
  bodyBase64?: string;
  contentType?: string;
  /** Is appended to the URL of its group or queue. */
  path?: string;
  /** In place of the queue's. */
  onFailure?: Target;
  onSuccess?: Target;
  tags?: string[];
}

export interface When {
  runAt?: Time;
  delay?: Duration;
  timezone?: string;
}

/** An id is unique only within its group, so whatever names a grouped task or schedule names the group too. */
export interface InGroup {
  group?: string | number;
}

export interface NewTask extends Content, When, InGroup {
  id?: string | number;
  after?: After;
}

export interface Attempt {
  startedAt: string;
  durationMs: number;
  status?: number;
  error?: string;
  response?: string;
}

export interface Task extends Content {
  id: string;
  queue: string;
  group?: string;
  scheduleId?: string;
  state: State;
  runAt: string;
  createdAt: string;
  attempts: number;
  webhookId: string;
  version: string;
  nextAttemptAt?: string;
  waitingOn?: Wait;
  after?: After;
  /** A task that it waits for, or the one whose failure has ended it. */
  waitingFor?: { queue: string; group?: string; id: string };
  /** It has started in an ordered group, so the others wait until it ends. */
  holdsGroup?: true;
  /** Its lease has lapsed, and its holder may still be at work. */
  interrupted?: true;
  /** A forced cancel waits for its attempt, which is the last. */
  cancelRequested?: true;
  /** A final cancel has closed its id. */
  final?: true;
  /** The last request that changed it. `key` is a key's name, `admin`, or null where there are no keys. */
  changedBy?: { action: "cancel" | "move" | "replace" | "redrive" | "replay"; at: string; key: string | null };
  finishedAt?: string;
  endReason?: "exhausted" | "refused" | "interrupted" | "forbidden" | "expired" | "cancelled" | "dependency";
  history?: Attempt[];
  /** From the last heartbeat of its last open attempt. */
  progress?: unknown;
  /** What its open attempt succeeded with. */
  result?: unknown;
  /** The answer that it succeeded with, where its queue has `keepResponse`. */
  response?: string;
  payloadOmitted?: true;
}

export interface TakeOptions {
  /** 1 by default, and at most 1,000. */
  max?: number;
  /** How long to wait for a task to come due; at most 60 s, and not at all by default. */
  wait?: Duration;
  /** By default, the queue's. */
  lease?: Duration;
  signal?: AbortSignal;
}

/** A task as a bundle holds it. */
export interface Item
  extends Trace,
    Pick<
      Task,
      | "id"
      | "group"
      | "scheduleId"
      | "runAt"
      | "webhookId"
      | "priority"
      | "tags"
      | "payload"
      | "body"
      | "bodyBase64"
      | "contentType"
    > {
  /** From 1. */
  attempt: number;
  /** How many of the tasks that it waited for have failed, where it has `after.always`. */
  afterFailed?: number;
}

/** An open attempt. */
export interface TakenTask extends Item {
  token: string;
  leaseExpiresAt: string;
  leaseMs: number;
  /** The attempt fails after this long, where a `timeout` was given. */
  timeoutMs?: number;
}

export interface Heartbeat {
  leaseExpiresAt: string;
  /** The task was cancelled with force, or replaced. */
  cancelRequested: boolean;
}

export interface Filter extends InGroup {
  ids?: string[];
  tag?: string;
  scheduleId?: string;
  priority?: number;
  /** A part of the last attempt's error, status or response, in any letter case. */
  error?: string;
  /** Exactly one of the kinds that `tasks.errors` names. */
  errorKind?: string;
  state?: State;
  runAtFrom?: Time;
  runAtTo?: Time;
  finishedFrom?: Time;
  finishedTo?: Time;
  timezone?: string;
}

export interface ErrorCount {
  /** The error, without its numbers and ids. */
  errorKind: string;
  count: number;
  /** The last error of one of them. */
  error: string;
}

export interface Page<Item> {
  items: Item[];
  /** Null only on the last page. A page may be short or empty. */
  nextCursor: string | null;
}

/** Iterate it for every item, or ask for one page. */
export interface Listing<Item> extends AsyncGenerator<Item> {
  page(from?: { cursor?: string; limit?: number }): Promise<Page<Item>>;
}

export interface BulkFilter extends Filter {
  /** Needed where there is no condition. */
  all?: boolean;
  /** Only counts, up to 10,000. */
  dryRun?: boolean;
}

export interface BulkResult {
  count: number;
  /** After a dry run, `count` is then a lower bound. */
  hasMore: boolean;
}

/** One of `cron`, `every` and `rrule`. */
export interface Rule {
  cron?: string;
  /** The scheduler that `cron` was written for. */
  dialect?: "vixie" | "quartz" | "spring" | "aws";
  every?: Duration;
  rrule?: string;
  timezone?: string;
  startAt?: Time;
  endAt?: Time;
}

export interface Explanation {
  /** The rule in English. */
  description: string;
  /** Where another scheduler would read a rule that has no `dialect` otherwise. */
  warnings: string[];
}

export interface NewSchedule extends Content, Rule, InGroup {
  maxRuns?: number;
  overlap?: "allow" | "skip";
  misfire?: "latest" | "all" | "skip";
  /** Creates it paused. */
  paused?: boolean;
}

export interface Schedule extends NewSchedule, Explanation {
  id: string;
  queue: string;
  group?: string;
  timezone: string;
  startAt?: string;
  endAt?: string;
  paused: boolean;
  createdAt: string;
  runs: number;
  nextRunAt: string | null;
  lastRunAt: string | null;
  lastTaskId: string | null;
}

export interface GroupLimits {
  concurrency?: number;
  ordered?: boolean;
  rate?: { limit: number; per: Duration };
  breaker?: { failures: number; cooldown: Duration; pauseAfter?: Duration };
  pauseOnDead?: boolean;
}

export interface GroupSettings extends GroupLimits {
  hours?: Hours;
  /** Makes it a customer's endpoint, with secrets of its own. By default it must be a public address. */
  target?: QueueTarget;
}

/** With `null` for each setting that is to be reset. */
export type Changes<Settings> = { [Name in keyof Settings]?: Settings[Name] | null };

export interface Rotation {
  /** Made up when absent. */
  secret?: string;
  /** How long older secrets go on signing beside it. 24 hours by default. */
  overlap?: Duration;
}

export interface TestResult extends Attempt {
  succeeded: boolean;
  webhookId: string;
}

/** With its own settings, if it has any. */
export interface Group extends GroupSettings {
  group: string;
  unfinished: number;
  paused: boolean;
  /** Where Belfry itself has paused it. */
  pausedBecause?: "failing" | "dead";
  failingSince?: string;
  breakerOpenedAt?: string;
  nextProbeAt?: string;
  /** Its next task has started, and keeps the others waiting until it is due again then. */
  heldUntil?: string;
  nextTaskId: string | null;
  /** That task's. */
  waitingOn?: Wait;
}

export interface QueueSettings extends Defaults {
  target?: QueueTarget;
  retention?: Duration;
  deadRetention?: Duration;
  onFailure?: QueueTarget;
  onSuccess?: QueueTarget;
  /** It delivers nothing, and your own processes take its tasks. */
  pull?: boolean;
  /** How long an open attempt lasts without a heartbeat. In a queue that pushes, it lets a target answer 202. */
  lease?: Duration;
  concurrency?: number;
  rate?: { limit: number; per: Duration };
  breaker?: { failures: number; cooldown: Duration };
  perGroup?: GroupLimits;
  /** Sends up to `max` tasks in one request. A group's request waits for `wait` to fill. */
  bundle?: { max: number; wait?: Duration };
  spread?: Duration;
  /** Where any target in the queue may lead, such as "public" or "*.example.com". */
  allowedTargets?: string[];
  keepPayloads?: boolean;
  keepResponse?: boolean;
  maxTasks?: number;
}

export interface Queue extends QueueSettings {
  name: string;
  createdAt: string;
  paused: boolean;
}

export interface CountedQueue extends Queue {
  counts: Record<State | "overdue", number>;
  schedules: number;
  oldestOverdueAt: string | null;
  waitingOn?: Hold;
  breakerOpenedAt?: string;
  nextProbeAt?: string;
}

export interface Quota {
  /** Unfinished tasks and schedules, in all the queues that the key covers. */
  tasks?: number;
  queues?: number;
  /** Requests, and one more for each further item of a batch. */
  rate?: { limit: number; per: Duration };
}

export interface NewKey {
  expiresAt?: Time;
  timezone?: string;
  quota?: Quota;
  name: string;
  queues: string[];
  access: "read" | "write" | "manage";
}

export interface Key extends NewKey {
  id: string;
  createdAt: string;
  expiresAt?: string;
  lastUsedAt: string | null;
}

export interface AuditFilter {
  queue?: string;
  /** A key's name, or `admin`. */
  key?: string;
  from?: Time;
  to?: Time;
  timezone?: string;
}

export interface AuditEntry {
  at: string;
  key: string | null;
  /** Such as "queue.pause". */
  action: string;
  queue: string | null;
  detail: Record<string, unknown>;
}

export interface Member {
  id: string;
  version: string;
  host: string;
  pid: number;
  clockOffsetMs: number;
  /** Attempts that a worker started without Kafka, because they had stalled. */
  rescuedLastMinute?: number;
}

export interface ServerHealth {
  name: "Kafka" | "etcd";
  /** How many pollers reach it, and how many have failed to for some seconds. */
  reachedBy: number;
  missedBy: number;
}

export interface Cluster {
  servers: ServerHealth[];
  /** Of the store. */
  format: number;
  partitions: { id: number; owner: string | null }[];
  pollers: Member[];
  workers: Member[];
  /** Each primary. A limit of 0 is none. */
  redis: { medium: "memory" | "disk"; usedBytes: number; limitBytes: number }[];
}

export interface Attention {
  name: string;
  lateMs: number;
  /** How long the oldest task that is held has been due. */
  heldMs: number;
  /** The queue's, where it has overdue tasks. */
  expiresAfter?: Duration;
  overdue: number;
  waitingOn?: Hold;
  /** Its last three attempts or more have failed, or a task has died with no success since, within about an hour. */
  failing?: { attempts: number; since: string; error: string };
  /** Where a stored task has expired within the last hour. */
  lastExpiredAt?: string;
  dead: number;
}

export interface Overview {
  installation: {
    hasPoller: boolean;
    hasWorker: boolean;
    servers: ServerHealth[];
    /** In the last minute, workers took stalled tasks straight from the store. */
    isRescuing: boolean;
    needsUpgrade: boolean;
    /** How full the store's fullest node is. 0 where there is no limit. */
    storePercent: number;
  };
  /** Everything is paused. */
  paused: boolean;
  /** How long the oldest work that nothing holds has been due, if that is over 2 s. */
  lateMs: number;
  overdue: number;
  held: number;
  dead: number;
  isPartial: boolean;
  queues: Attention[];
  moreQueues: number;
  mostDead: { name: string; dead: number }[];
  minutes?: { at: string; succeeded: number; failed: number; latenessP50Ms?: number; latenessP99Ms?: number }[];
}

export interface Caller extends Pick<Key, "expiresAt" | "quota"> {
  name?: string;
  access: NewKey["access"] | "admin";
  queues: string[];
}
