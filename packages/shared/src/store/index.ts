// Everything that is kept in Redis. Each operation is a Lua script, beside the function that calls it.

export {
  ACCESS_LEVELS,
  type Access,
  type ApiKey,
  listApiKeys,
  readApiKey,
  removeApiKey,
  saveApiKey,
} from "./api-keys/api-keys.ts";
export { type AuditEntry, appendAudit, readAudit, type Trail, trailOf } from "./audit/audit.ts";
export { checkServers, refuseForgetful } from "./check-servers.ts";
export { type CopyProgress, type CopyRefusal, copyStore } from "./copy/copy-store.ts";
export { succeedFormer, type UndoRefusal, undoMove } from "./copy/moves.ts";
export { adviceOn, kvrocksNeeds, kvrocksRefusal } from "./disk/needs.ts";
export { outlastHeldRequests, paceOf } from "./dispatch/ahead.ts";
export { type Claim, claim } from "./dispatch/claim.ts";
export { type Finished, type ForGroup, finish, type Result, takeBackStarts } from "./dispatch/finish.ts";
export { heartbeat } from "./dispatch/heartbeat.ts";
export type { Moment } from "./dispatch/moment.ts";
export { isParked, park, readLine, reminders } from "./dispatch/park.ts";
export { releaseClaims } from "./dispatch/release.ts";
export { requeue } from "./dispatch/requeue.ts";
export { LEASE_MS, RENEW_AFTER, type Refused, start } from "./dispatch/start.ts";
export { trim } from "./dispatch/trim.ts";
export { putOffVisit, readVisits, readVisitTime, type Visit, watchVisits } from "./dispatch/visits.ts";
export { isBehindItsLimit, readFlow } from "./flow/holds.ts";
export { askForPermits, type Grant, type PermitRequest, wakeWorkers, watchPermits } from "./flow/permits.ts";
export { followStore } from "./format/follow.ts";
export { readFormat } from "./format/format.ts";
export { migrate } from "./format/migrate.ts";
export { FORMAT, MOVED, UNFINISHED_COPY } from "./format/version.ts";
export { changeGroup, type GroupChange } from "./groups/change-group.ts";
export { type Group, listGroups, readGroup } from "./groups/read-groups.ts";
export { tendGroups } from "./groups/tend-groups.ts";
export { leastStoreMs, type Reading, StoreClock, surelyAtMs } from "./lib/clock.ts";
export { Keys } from "./lib/keys.ts";
export { DIGEST_LENGTH, TOKEN_LENGTH } from "./lib/layout.ts";
export { decodeNoticed, encodeSpec, isLargePayload } from "./lib/record.ts";
export { loadScript, runOnShard, SCRIPT_BYTES, SCRIPT_TASKS } from "./lib/script.ts";
export { readPullDue, watchPullDue } from "./open/by-partition.ts";
export { expireUntaken } from "./open/expire.ts";
export { type Extended, type Extension, extend } from "./open/extend.ts";
export { type TakeRequest, take } from "./open/take.ts";
export { type Holding, readToken, tokenFor } from "./open/token.ts";
export { finishPause, setPause } from "./pause/pause.ts";
export { QueueCache } from "./queues/cache.ts";
export { changeQueue, deleteQueue, ensureQueue, hasNoWork } from "./queues/change.ts";
export { copyQueue, finishCopies } from "./queues/copy.ts";
export {
  confirmQueues,
  countQueues,
  keptQuota,
  queueNames,
  readQueue,
  readQueues,
  saveQueue,
} from "./queues/document.ts";
export { NO_KEY } from "./queues/keyring.ts";
export { lacksHeaderKey, openHeaders, sealHeaders } from "./queues/own-headers.ts";
export { newSecret } from "./queues/secret.ts";
export { sweep } from "./queues/sweep.ts";
export { AttemptCounts, readActivity } from "./reports/activity.ts";
export { type Census, type Overdue, QUEUES_AT_ONCE, takeCensus, takeCensusOf } from "./reports/census.ts";
export { type Counts, countTasks } from "./reports/counts.ts";
export { countSilentDeaths, type Failures, readFailures } from "./reports/failures.ts";
export { forecast } from "./reports/forecast.ts";
export { listMembers, type Member, Membership } from "./reports/members.ts";
export { keyOnEachNode, serverInfo, serverSetting, storeIsReady, usageOfNode } from "./reports/server-info.ts";
export { findStalls, noteUnpublished, rescue, type Stall } from "./rescue/rescue.ts";
export { createOccurrences } from "./schedules/backfill.ts";
export { latestRunIds } from "./schedules/latest-runs.ts";
export { dueSchedules, groupsWithSchedule, readSchedule, readScheduleHeads, scheduleIds } from "./schedules/read.ts";
export type { Stamped, StoredSchedule } from "./schedules/record.ts";
export { adds, type ScheduleChange, type ScheduleOutcome, saveSchedules } from "./schedules/save.ts";
export { Bookmark } from "./search/bookmark.ts";
export { type Filter, indexesFor, matches } from "./search/filter.ts";
export { findTasks, type Search } from "./search/find.ts";
export { groupedIdIndex, groupsWithTask, withLinesFirst } from "./search/group-indexes.ts";
export { everyQueueIndex, tagIndex } from "./search/indexes.ts";
export { checkStore, connectStore, type Store } from "./store.ts";
export { type CancelOutcome, type CancelRequest, cancelTasks, closeIds } from "./tasks/cancel.ts";
export { type CreateOutcome, createTasks, type NewTask } from "./tasks/create.ts";
export { moveTasks } from "./tasks/move.ts";
export { purgeTasks } from "./tasks/purge.ts";
export { readRecords, readTask } from "./tasks/read.ts";
export { redriveTasks } from "./tasks/redrive.ts";
export type { Answer, TaskRequest } from "./tasks/request.ts";
export { advanceOneStep } from "./test-clock/advance.ts";
