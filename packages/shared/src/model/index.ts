// What Belfry works with, and the rules that need no I/O: tasks, queues, retries and schedules.

export { type After, isMember, memberIdsOf, type Waiting } from "./after.ts";
export { changedPaths } from "./changes.ts";
export { type Duration, durationMs, formatDuration, isDuration } from "./duration.ts";
export { errorKindOf, lastErrorOf } from "./error-kind.ts";
export {
  allowedForGroups,
  type Endpoint,
  fullId,
  GROUP_END,
  type GroupSettings,
  groupOf,
  ownId,
  PAUSE_REASONS,
  readableId,
} from "./group.ts";
export { type Hours, WEEKDAYS } from "./hours.ts";
export { itemJson } from "./item.ts";
export { DAY_MS, HOUR_MS, limits, MINUTE_MS, QUEUE_NAME, RESERVED_ID_PREFIX, SECOND_MS } from "./limits.ts";
export { nearestName } from "./nearest.ts";
export { joinPath, leavesItsBase } from "./path.ts";
export {
  bodyOf,
  type QStashAnswer,
  type QStashFacts,
  type QStashTries,
  qstashHeaders,
  qstashSummary,
} from "./qstash.ts";
export {
  currentSecrets,
  DEFAULT_LEASE,
  DEFAULT_RETENTION,
  HOLDS,
  type Hold,
  isLeftovers,
  isLimited,
  isSideQueue,
  leftoversOf,
  noticesOf,
  opensAttempts,
  parentOf,
  type Queue,
  type QueueDocument,
  type QueueSettings,
  SECRET_PREFIX,
  type SigningSecret,
  schedulesOf,
  WAITS,
  type Wait,
} from "./queue.ts";
export {
  afterFailure,
  backoffMs,
  isFailure,
  longestWaitMs,
  type Retry,
  type RetryPolicy,
  retryPolicy,
} from "./retry.ts";
export { dialectsTaking } from "./schedule/cron/describe.ts";
export { DIALECTS } from "./schedule/cron/dialects.ts";
export { isAwsRule } from "./schedule/cron/read.ts";
export { explain } from "./schedule/explain.ts";
export { OCCURRENCE_PREFIX_BYTES, occurrenceId, scheduleIdOf } from "./schedule/occurrence.ts";
export { hasEnded, remainderOf } from "./schedule/remainder.ts";
export { hasCalendarLines, instantIn, readCalendar } from "./schedule/rrule/calendar.ts";
export { readParts } from "./schedule/rrule/parts.ts";
export {
  type Advance,
  advance,
  lastTaskIdOf,
  MISFIRES,
  OVERLAPS,
  placed,
  placedNow,
  type Schedule,
} from "./schedule/schedule.ts";
export { intervalOf, nextRun, preparationsOf, RULE_KINDS, runBefore, type Timing } from "./schedule/timing.ts";
export { RuleError } from "./schedule/wall-rule.ts";
export { clockChanges, instantOf, offsetAtMs } from "./schedule/zone.ts";
export { bundleSizeOf, type Ref, type Shard, type ShardRefs, STALL_MS, shardKey } from "./shard.ts";
export { spanAttributes, targetAttributes } from "./span.ts";
export {
  type Attempt,
  CHANGES,
  DEFAULT_PRIORITY,
  DEFAULT_TIMEOUT,
  END_REASONS,
  type ErrorClass,
  type HttpTarget,
  METHODS,
  OAUTH2_AUTHS,
  type OAuth2,
  PRIORITIES,
  type Spec,
  STATES,
  type State,
  TARGETS,
  type Target,
  type Task,
  type Tls,
  type Trace,
  type Verdict,
  type When,
} from "./task.ts";
export { deadTopic, readyTopic } from "./topics.ts";
export { type Cause, isDue, isoTime, MASK, maskTarget, taskJson, waitingOn, withContent, withRaw } from "./view.ts";
