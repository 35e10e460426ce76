// Paths by the names that `scripts/simulate --paths` gives them.

/** No seed need reach these. */
export const NOT_MEANT = [
  // They need more than a script's worth of bytes, groups or hosts.
  "ops/dispatch/finish.lua: isReport and tasks.bytes > constants.SCRIPT_BYTES -> true",
  "ops/dispatch/remind.lua: lastHost -> true",
  'ops/groups/read-groups.lua: scanned[2][at] ~= "" -> false',
  "ops/pull/take.lua: waitMs == 0 -> true",
  "ops/pull/take.lua: request.maxBytes - tasks.bytes < (request.mayOverrun and 0 or largePayloadBytes(tasks, id)) -> true",
  "ops/upkeep/requeue.lua: tasks.bytes <= constants.SCRIPT_BYTES -> false",
  "ops/upkeep/tend-groups.lua: cursor -> true",
  'ops/upkeep/tend-groups.lua: scanned[2][at] ~= "" -> false',
  // They need a loss of acknowledged data, or BELFRY_START_PAUSED.
  "ops/partitions/set-pause.lua: input.kind -> false",
  "ops/partitions/set-pause.lua: input.startValue -> true",
  // They need requests that no user here sends: two at once for one thing, or a deletion of schedules by tag.
  "kernel/tasks.lua: self.byId[ids[index]] == nil -> false",
  "ops/groups/change-group.lua: refusal -> true",
  'ops/schedules/save-schedules.lua: request.ifTag and not redis.call("ZSCORE", key.schedule_index, request.ifTag .. "\\0" .. id) -> true',
  "ops/tasks/purge.lua: task.finishedAtMs == 0 -> true",
  // No rule names a time that the record does not have already.
  "kernel/tasks.lua: atMs > record.startAtMs(task) -> true",
  // They catch a bug, or what the tracing of spans throws.
  "catch: services/worker/src/worker.ts #1",
  "catch: services/api/src/open/reports.ts #2",
  "catch: services/poller/src/fire-schedules.ts #1",
];

/** Under one seed in a hundred reaches each. */
export const RARE = [];
