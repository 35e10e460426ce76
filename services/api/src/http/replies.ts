import { PROBLEMS } from "@belfry/shared/input";
import {
  CHANGES,
  DIALECTS,
  END_REASONS,
  HOLDS,
  MISFIRES,
  OAUTH2_AUTHS,
  OVERLAPS,
  PAUSE_REASONS,
  STATES,
  WAITS,
  WEEKDAYS,
} from "@belfry/shared/model";
import { ACCESS_LEVELS } from "@belfry/shared/store";
import { z } from "zod";

// These describe replies for the OpenAPI document. Tests hold real replies against them.
const time = z.iso.datetime();
const count = z.int().min(0);
const optional = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).partial().shape;

const keyName = z.string().nullable().describe("The name of the key, `admin`, or null where there are no keys.");
const hold = z.enum(HOLDS).meta({ title: "Hold" });
const wait = z.enum(WAITS).meta({ title: "WaitingOn" });
const access = z.enum(ACCESS_LEVELS).meta({ title: "Access" });

const target = z
  .strictObject(
    optional({
      url: z.string(),
      method: z.string(),
      topic: z.string(),
      key: z.string(),
      headers: z.record(z.string(), z.string()),
    }),
  )
  .meta({ title: "Target" });
const queueTarget = target
  .extend(
    optional({
      oauth2: z
        .strictObject({
          tokenUrl: z.string(),
          clientId: z.string(),
          clientSecret: z.string(),
          ...optional({
            scope: z.string(),
            audience: z.string(),
            auth: z.enum(OAUTH2_AUTHS),
            params: z.record(z.string(), z.string()),
          }),
        })
        .meta({ title: "OAuth2" }),
      tls: z.strictObject(optional({ ca: z.string(), cert: z.string(), key: z.string() })).meta({ title: "Tls" }),
    }),
  )
  .meta({ title: "QueueTarget" });
const retry = z
  .strictObject(
    optional({
      maxAttempts: count,
      initialDelay: z.string(),
      maxDelay: z.string(),
      factor: z.number(),
      jitter: z.boolean(),
      delays: z.array(z.string()),
    }),
  )
  .meta({ title: "Retry" });
const hours = z
  .strictObject(
    optional({
      from: z.string(),
      to: z.string(),
      days: z.array(z.enum(WEEKDAYS).meta({ title: "Weekday" })),
      timezone: z.string(),
    }),
  )
  .meta({ title: "Hours" });
const after = z
  .strictObject(
    optional({
      queue: z.string(),
      ids: z.array(z.string()),
      group: z.string(),
      tag: z.string(),
      delay: z.string(),
      always: z.boolean(),
    }),
  )
  .meta({ title: "After" });
const attempt = z
  .strictObject({
    startedAt: time,
    durationMs: count,
    ...optional({ status: count, error: z.string(), response: z.string().describe("The start of a failed reply.") }),
  })
  .meta({ title: "Attempt" });

export const task = z
  .strictObject({
    id: z.string(),
    queue: z.string(),
    state: z.enum(STATES).meta({ title: "State" }),
    runAt: time.describe("Retries do not change it."),
    createdAt: time,
    attempts: count.describe("How many have started. A redrive resets it."),
    webhookId: z.string().describe("The `webhook-id` header of every delivery of this task."),
    version: z.string().describe("Opaque, and also the ETag. Requests change it; attempts do not."),
    ...optional({
      group: z.string(),
      scheduleId: z.string().describe("The schedule that it is an occurrence of."),
      nextAttemptAt: time,
      priority: count.describe("Absent for the default, 3."),
      hours,
      after,
      waitingOn: wait,
      waitingFor: z
        .strictObject({ queue: z.string(), group: z.string().optional(), id: z.string() })
        .meta({ title: "WaitingFor", description: "A task that it waits for, or the one whose failure has ended it." }),
      finishedAt: time,
      endReason: z.enum(END_REASONS),
      holdsGroup: z.literal(true).describe("It has started in an ordered group, so the others wait until it ends."),
      interrupted: z.literal(true).describe("Its lease has lapsed, and its holder may still be at work."),
      cancelRequested: z.literal(true).describe("A forced cancel waits for its attempt, which is the last."),
      final: z.literal(true).describe("A final cancel has closed its id."),
      changedBy: z
        .strictObject({ action: z.enum(CHANGES), at: time, key: keyName })
        .meta({ title: "ChangedBy", description: "The last request that changed it." }),
      target,
      path: z.string(),
      onFailure: target,
      onSuccess: target,
      retry,
      timeout: z.string(),
      expiresAfter: z.string(),
      tags: z.array(z.string()),
      history: z.array(attempt).describe("The last 10 attempts, oldest first."),
      progress: z.unknown().describe("From the last heartbeat of its last open attempt."),
      result: z.unknown().describe("What its open attempt succeeded with."),
      response: z.string().describe("Up to 64 KiB of the answer that it succeeded with, under `keepResponse`."),
      payload: z.unknown(),
      body: z.string(),
      bodyBase64: z.string(),
      contentType: z.string(),
      payloadOmitted: z
        .literal(true)
        .describe("A succeeded task drops a payload above 1 KiB, unless its queue has `keepPayloads`."),
    }),
  })
  .meta({
    title: "Task",
    examples: [
      {
        id: "order-42",
        queue: "orders",
        state: "scheduled",
        runAt: "2031-03-04T14:30:00.000Z",
        createdAt: "2031-03-04T14:00:00.000Z",
        attempts: 0,
        webhookId: "msg_omtd3z40Xq3b9TzK1w",
        version: "k3Jx9QpA",
        target: { url: "http://orders.internal/expire" },
        payload: { orderId: 42 },
      },
    ],
  });

export const problem = z
  .strictObject({
    type: z.string(),
    title: z.string(),
    status: count,
    code: z.enum(Object.keys(PROBLEMS)),
    detail: z.string().describe("The cause and the remedy."),
    ...optional({
      errors: z.array(z.strictObject({ path: z.string(), message: z.string() })),
      task,
      retryAfterMs: count.describe("Until a key's rate has room again."),
    }),
  })
  .meta({ title: "Problem" });

export const batchResult = z.strictObject({
  created: count,
  duplicates: count,
  failed: count,
  results: z.array(
    z
      .strictObject({ id: z.string().nullable(), status: count, error: problem.optional() })
      .meta({ title: "ItemResult" }),
  ),
});

export const takenTask = task
  .pick({
    id: true,
    group: true,
    runAt: true,
    webhookId: true,
    priority: true,
    tags: true,
    scheduleId: true,
    payload: true,
    body: true,
    bodyBase64: true,
    contentType: true,
  })
  .extend({
    token: z.string().describe("The only credential that a report needs."),
    leaseExpiresAt: time,
    leaseMs: count.describe("The length of the lease, for a caller whose clock may differ."),
    attempt: count.describe("From 1."),
    timeoutMs: count.describe("The attempt fails after this long, where a `timeout` was given.").optional(),
    afterFailed: count
      .describe("How many of the tasks that it waited for have failed, where it has `after.always`.")
      .optional(),
    traceparent: z.string().optional(),
    tracestate: z.string().optional(),
  })
  .meta({ title: "TakenTask" });
export const taken = z.strictObject({
  items: z.array(takenTask).describe("Empty when nothing came due within `wait`."),
});

const extended = optional({
  leaseExpiresAt: time,
  cancelRequested: z.boolean().describe("The task was cancelled with force, or replaced. Stop, and report."),
});
const reportResult = z
  .strictObject({ status: count, error: problem.optional(), ...extended })
  .meta({ title: "ReportResult" });
const reportBatch = optional({ failed: count, results: z.array(reportResult).describe("One for each of `items`.") });
export const reported = z.strictObject({ recorded: z.boolean().optional(), ...reportBatch });
export const heartbeatReply = z.strictObject({ ...extended, ...reportBatch });

export const clock = z.strictObject({ now: time, test: z.boolean().describe("It can be advanced.") });
export const advanced = z.strictObject({ now: time });

const explanation = {
  description: z.string().describe("The rule in English."),
  warnings: z.array(z.string()).describe("Where another scheduler would read a rule that has no `dialect` otherwise."),
};
export const schedule = task
  .pick({
    id: true,
    queue: true,
    group: true,
    createdAt: true,
    target: true,
    path: true,
    onFailure: true,
    onSuccess: true,
    retry: true,
    timeout: true,
    expiresAfter: true,
    priority: true,
    hours: true,
    tags: true,
    payload: true,
    body: true,
    bodyBase64: true,
    contentType: true,
  })
  .extend({
    ...optional({ cron: z.string(), every: z.string(), rrule: z.string(), startAt: time, endAt: time, maxRuns: count }),
    dialect: z.enum(DIALECTS).meta({ title: "Dialect" }).optional(),
    ...explanation,
    timezone: z.string(),
    overlap: z.enum(OVERLAPS).meta({ title: "Overlap" }),
    misfire: z.enum(MISFIRES).meta({ title: "Misfire" }),
    paused: z.boolean(),
    runs: count.describe("Occurrences of its present rule. Triggered ones do not count."),
    nextRunAt: time.nullable().describe("Null while it is paused, and once it has ended."),
    lastRunAt: time.nullable(),
    lastTaskId: z.string().nullable(),
  })
  .meta({ title: "Schedule" });
const changes = z
  .strictObject({ changed: z.array(z.string()).describe("The paths of the fields that would change.") })
  .meta({ title: "Changes" });
export const scheduleOrChanges = z.union([schedule, changes]);
export const scheduleBatchResult = batchResult.extend({ replaced: count });
export const deletedSchedule = z.strictObject({ id: z.string(), deleted: z.literal(true) });
export const preview = z.strictObject({ next: z.array(time), timezone: z.string(), ...explanation });

export const runs = z.strictObject({
  items: z.array(task).describe("Newest first, and without payloads above 1 KiB."),
});
export const errorCount = z
  .strictObject({
    errorKind: z.string().describe("Give it to a filter, for just these tasks."),
    count,
    error: z.string().describe("The last error of one of them."),
  })
  .meta({ title: "ErrorCount" });

export const tag = z
  .strictObject({
    counts: z.strictObject(Object.fromEntries(STATES.map((state) => [state, count]))),
    exact: z.boolean().describe("False where it has stopped counting. The counts are then those of a sample."),
  })
  .meta({ title: "Tag" });

export const bulkResult = z.strictObject({
  count,
  hasMore: z.boolean().describe("Send the same request again for the rest."),
});
export const bulkCancelResult = bulkResult.extend({
  running: count.describe("Matching tasks with an attempt in progress."),
});

export const bulkReplayResult = bulkResult.extend({
  gone: count.describe("Matching tasks whose payload was dropped."),
});

const rate = z.strictObject({ limit: count, per: z.string() }).meta({ title: "Rate" });
const breaker = z.strictObject({ failures: count, cooldown: z.string() }).meta({ title: "Breaker" });
const groupBreaker = breaker.extend({ pauseAfter: z.string().optional() }).meta({ title: "GroupBreaker" });
const groupSettings = z
  .strictObject(
    optional({ concurrency: count, ordered: z.boolean(), rate, breaker: groupBreaker, pauseOnDead: z.boolean() }),
  )
  .meta({ title: "GroupSettings" });
export const group = groupSettings
  .extend({
    group: z.string(),
    unfinished: count.describe("Its scheduled and running tasks."),
    paused: z.boolean(),
    nextTaskId: z.string().nullable().describe("The task that is to start next."),
    ...optional({
      hours,
      target: queueTarget,
      pausedBecause: z.enum(PAUSE_REASONS).describe("Where Belfry itself has paused it."),
      waitingOn: wait.describe("That task's."),
      failingSince: time.describe("The first of its failures in a row, where it has a breaker."),
      breakerOpenedAt: time.describe("Present while its breaker is open."),
      nextProbeAt: time.describe("No attempt starts sooner."),
      heldUntil: time.describe("Its next task has started, and keeps the others waiting until it is due again then."),
    }),
  })
  .meta({ title: "Group" });

export const groupOrChanges = z.union([group, changes]);

export const testResult = attempt
  .extend({ succeeded: z.boolean(), webhookId: z.string() })
  .meta({ title: "TestResult" });

export const queue = z
  .strictObject({
    name: z.string(),
    createdAt: time,
    paused: z.boolean(),
    retry,
    timeout: z.string(),
    retention: z.string(),
    ...optional({
      target: queueTarget,
      expiresAfter: z.string(),
      deadRetention: z.string(),
      onFailure: queueTarget,
      onSuccess: queueTarget,
      pull: z.boolean(),
      lease: z.string(),
      concurrency: count,
      rate,
      perGroup: groupSettings,
      breaker,
      spread: z.string(),
      hours,
      bundle: z.strictObject({ max: count, wait: z.string().optional() }).meta({ title: "Bundle" }),
      allowedTargets: z.array(z.string()),
      keepPayloads: z.boolean(),
      keepResponse: z.boolean(),
      maxTasks: count,
    }),
  })
  .meta({ title: "ListedQueue" });
export const countedQueue = queue
  .extend({
    counts: z
      .strictObject(Object.fromEntries([...STATES, "overdue"].map((state) => [state, count])))
      .describe("`overdue` is the part of `scheduled` whose time has passed."),
    schedules: count,
    oldestOverdueAt: time.nullable(),
    ...optional({
      waitingOn: hold.describe("Why its overdue tasks wait."),
      breakerOpenedAt: time.describe("Present while the breaker is open."),
      nextProbeAt: time,
    }),
  })
  .meta({ title: "Queue" });
export const queueOrChanges = z.union([countedQueue, changes]);
export const deletedQueue = z.strictObject({ name: z.string(), deleted: z.literal(true) });
export const signingSecrets = z.strictObject({ secrets: z.array(z.string()).describe("Newest first.") });
export const forecast = z.strictObject({ steps: z.array(z.strictObject({ at: time, count })) });

const keyLimits = optional({
  expiresAt: time,
  quota: z.strictObject(optional({ tasks: count, queues: count, rate })).meta({ title: "Quota" }),
});

export const apiKey = z
  .strictObject({
    id: z.string(),
    name: z.string(),
    queues: z.array(z.string()),
    access,
    ...keyLimits,
    createdAt: time,
    lastUsedAt: time.nullable().describe("To within a few seconds."),
  })
  .meta({ title: "ApiKey" });
export const newApiKey = apiKey.extend({
  secret: z.string().describe("Shown only this once."),
  warning: z.string().describe("While authentication is off.").optional(),
});
export const revokedApiKey = z.strictObject({ id: z.string(), revoked: z.literal(true) });

const member = z
  .strictObject({
    id: z.string(),
    version: z.string().describe("Its release of Belfry."),
    host: z.string(),
    pid: count,
    clockOffsetMs: z.int().describe("How far its host's date is ahead of the store's."),
    rescuedLastMinute: count
      .optional()
      .describe("Attempts that a worker started without Kafka, because they had stalled."),
  })
  .meta({ title: "Member" });
export const pause = z.strictObject({ paused: z.boolean() });
export const auditEntry = z
  .strictObject({
    at: time,
    key: keyName,
    action: z.string().describe("Such as `queue.pause` or `tasks.purge`."),
    queue: z.string().nullable(),
    detail: z.record(z.string(), z.unknown()).describe("It depends on the action, and holds no secret."),
  })
  .meta({ title: "AuditEntry" });
export const upgrade = z.strictObject({ format: count, previousFormat: count });
const servers = z
  .array(
    z
      .strictObject({
        name: z.enum(["Kafka", "etcd"]),
        reachedBy: count.describe("How many pollers reach it."),
        missedBy: count.describe("How many have failed to for some seconds."),
      })
      .meta({ title: "ServerHealth" }),
  )
  .describe("Those that a running poller uses.");
export const cluster = z.strictObject({
  servers,
  format: count.describe("Of the store."),
  partitions: z.array(z.strictObject({ id: count, owner: z.string().nullable() })),
  pollers: z.array(member),
  workers: z.array(member),
  redis: z
    .array(
      z.strictObject({
        medium: z.enum(["memory", "disk"]).describe("Redis's memory, or Kvrocks's disk."),
        usedBytes: count,
        limitBytes: count.describe("0 where it has none."),
      }),
    )
    .describe("Each primary."),
});

const lateMs = count.describe("How long the oldest work that nothing holds has been due, if that is over 2 s.");
const failing = z
  .strictObject({ attempts: count, since: time, error: z.string().describe("The start of the last one's.") })
  .meta({
    title: "Failing",
    description:
      "Its last three attempts or more have failed, or a task has died with no success since, within about an hour.",
  });
export const overview = z.strictObject({
  paused: z.boolean().describe("Everything is paused."),
  installation: z
    .strictObject({
      hasPoller: z.boolean(),
      hasWorker: z.boolean(),
      servers,
      isRescuing: z.boolean().describe("In the last minute, workers took stalled tasks straight from the store."),
      needsUpgrade: z.boolean().describe("Never true, since an api on an older store stands by."),
      storePercent: count.describe("How full its fullest node is. 0 where there is no limit."),
    })
    .meta({ title: "Installation" }),
  lateMs,
  overdue: count,
  held: count.describe("The part of `overdue` that a limit or a pause holds."),
  dead: count,
  isPartial: z.boolean().describe("It comes from a sample of the queues, so the counts are lower bounds."),
  queues: z
    .array(
      z.strictObject({
        name: z.string(),
        lateMs,
        heldMs: count.describe("How long the oldest task that is held has been due."),
        expiresAfter: z.string().optional().describe("The queue's, where it has overdue tasks."),
        overdue: count,
        waitingOn: hold.optional(),
        failing: failing.optional(),
        lastExpiredAt: time.optional().describe("Where a stored task has expired within the last hour."),
        dead: count,
      }),
    )
    .describe("Up to 50 that need attention, the most urgent first."),
  moreQueues: count.describe("How many more do."),
  mostDead: z
    .array(z.strictObject({ name: z.string(), dead: count }))
    .describe("Up to 50 queues with dead tasks. Where over 32 have some, a count may be too low."),
  minutes: z
    .array(
      z.strictObject({
        at: time,
        succeeded: count,
        failed: count,
        ...optional({ latenessP50Ms: count, latenessP99Ms: count }),
      }),
    )
    .describe("The last hour's attempts, for a key that covers every queue. Lateness leaves out queues with limits.")
    .optional(),
});
export const caller = z.strictObject({
  name: z.string().optional(),
  access: z.enum([...ACCESS_LEVELS, "admin"]),
  queues: z.array(z.string()),
  ...keyLimits,
});

export function pageOf(item: z.ZodType): z.ZodType {
  return z
    .strictObject({
      items: z.array(item),
      nextCursor: z.string().nullable().describe("Null only on the last page. A page may be short or empty."),
    })
    .meta({ title: `${item.meta()?.title}Page` });
}
