// Paths by the names that `scripts/simulate --paths` gives them.

/** No seed need reach these. */
export const NOT_MEANT = [
  // They need more than a script's worth of bytes, groups or hosts, or 10,000 queues.
  'ops/queues/save-queue.lua: not stored and redis.call("HLEN", key.queues) >= input.maxQueues -> true',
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
  "ops/groups/change-group.lua: refusal -> true",
  'ops/schedules/save-schedules.lua: request.ifTag and not redis.call("ZSCORE", key.schedule_index, request.ifTag .. "\\0" .. id) -> true',
  "ops/tasks/purge.lua: task.finishedAtMs == 0 -> true",
  // No user here takes an endpoint's target away, or schedules for a group that lacks one.
  "ops/groups/change-group.lua: input.losesTarget and hasWork(shard, group) -> true",
  'ops/schedules/save-schedules.lua: request.needsEndpoint and not require("endpoints").hostOf(shard, id) -> true',
  // No run has hours across a change of a zone's offset. openings.test.ts has them.
  "rules/openings.lua: opensAtMs < period.untilMs -> false",
  // A waiter is filed in its line as soon as it changes, so nobody asks to start it.
  "rules/after.lua: isWaiting(task) (further up) -> true",
  // A more urgent task must wait for a slot of the very host that a group is using. group.test.ts has it.
  "rules/priority.lua: request.waitingPriority and request.waitingPriority < priorities.of(task) -> true",
  // One read must fail between a change of settings and a group's next task. attempts.test.ts has it.
  "catch: services/worker/src/attempt/attempts.ts #2",
  // They catch a bug, or what the tracing of spans throws.
  "catch: services/worker/src/worker.ts #1",
  "catch: services/api/src/open/reports.ts #2",
  "catch: services/poller/src/fire-schedules.ts #1",
];

/** About one seed in a hundred reaches each, or fewer. */
export const RARE = [
  'kernel/attempts.lua: answer and request.rides and answer ~= "end" -> true',
  "kernel/attempts.lua: tasks.bytes > constants.SCRIPT_BYTES -> true",
  'ops/dispatch/finish.lua: result.kind == "released" and task.isOpenAttempt and not isReport -> true',
  'ops/dispatch/finish.lua: task.isOpenAttempt and task.state ~= "running" -> true',
  'ops/dispatch/release.lua: redis.call("EXISTS", shard.key.parked) == 1 -> true',
  'ops/dispatch/release.lua: priorities.firstScore(shard, "claimed") < math.huge -> false',
  'ops/dispatch/start.lua: leads and require("riders").isFull(tasks) -> true',
  "ops/dispatch/successors.lua: isOurs and host.of(shard, id, task.content) == request.slotFor -> true",
  "ops/groups/change-group.lua: (group.hours or hadHours) and group.own ~= wasOwn and group.unfinished > 0 -> true",
  "ops/groups/change-group.lua: group.hours -> true",
  "ops/groups/change-group.lua: input.stamp and input.stamp ~= groupState.stampOf(group, endpoints.of(shard, group.name)) -> true",
  "ops/partitions/put-right.lua: pause.version >= (version or pause.restores and 0 or math.huge) -> false",
  "ops/partitions/set-pause.lua: input.startValue == startValue or version >= (input.above or math.huge) -> true",
  'ops/queues/copied.lua: stored and tonumber(string.match(stored, "^%d+")) ~= input.version -> true',
  "ops/queues/copy.lua: differs(new.hours, old.hours) or mayHold and new.spreadMs ~= old.spreadMs -> true",
  'ops/queues/copy.lua: redis.call("EXISTS", key.parked) == 1 -> true',
  "ops/queues/copy.lua: a[name] == nil -> true",
  "ops/queues/delete.lua: shard.settings.version >= input.version -> true",
  "ops/queues/save-queue.lua: input.needsCopies -> false",
  'ops/queues/save-queue.lua: (stored and tonumber(string.match(stored, "^%d+")) or 0) ~= input.readVersion -> true',
  "ops/schedules/save-schedules.lua: not (request.head or request.removes) -> true",
  "ops/schedules/save-schedules.lua: not stored and request.queueIsFull -> true",
  "ops/tasks/cancel.lua: busy and not request.force (further up) -> true",
  'ops/tasks/create.lua: request.needsEndpoint and not require("endpoints").hostOf(shard, request.id) -> true',
  'ops/tasks/redrive.lua: request.waiting and require("waiter").isTooLate(tasks.shard, request.waiting) -> true',
  "ops/upkeep/requeue.lua: task.interruptions == MAX_INTERRUPTIONS and not tasks.shard.isSideQueue -> true",
  'ops/upkeep/requeue.lua: task.rides ~= "in-order" -> false',
  "ops/upkeep/sweep.lua: not inUse[entry] -> false",
  'ops/upkeep/tend-groups.lua: task and task.takesSlot and task.state ~= "running" -> true',
  "ops/upkeep/trim.lua: lastClosedMs and lastClosedMs ~= tonumber(passedMs) -> true",
  "ops/upkeep/trim.lua: isEarly and task.closesId -> true",
  "rules/bundle.lua: request.slotFor -> true",
  'rules/bundles.lua: leader.waitsOn == "slots" -> true',
  "rules/groups.lua: not (task and isMisplaced(task, group, tasks.shard.nowMs)) -> false",
  "rules/health.lua: forgetAtMs <= nowMs -> true",
  "rules/health.lua: group.pause -> true",
  "rules/health.lua: not breaker -> true",
  "rules/openings.lua: review and not review.toMs -> true",
  "rules/replaced.lua: task.blockedUntilMs > tasks.shard.nowMs -> true",
  "rules/rules.lua: rules.holdOf(tasks.shard, request) -> true",
  "rules/watches.lua: #watch.failedIds < constants.AFTER_IDS -> false",
  "catch: services/poller/src/ownership/etcd.ts #2",
  "catch: services/worker/src/attempt/attempts.ts #3",
  "catch: services/worker/src/attempt/attempts.ts #4",
  "catch: services/api/src/open/supply.ts #3",
  "catch: services/worker/src/flow/parking.ts #1",
  "catch: services/poller/src/visit.ts #1",
  "catch: services/poller/src/visit.ts #2",
];
