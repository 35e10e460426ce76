#!lua flags=allow-oom
-- Schedules dead or expired tasks again, or with `isReplay` succeeded ones, with fresh attempts. They keep their `runAt`, history and webhook id.
-- One with `after` waits again, and so needs new watches.
return require("requests").scriptForStored(function(tasks, task, request)
  if task.finishedAtMs == 0 then return task.state end
  if task.state == "cancelled" or (task.state == "succeeded") ~= (request.isReplay or false) then return "finished" end
  if task.payloadOmitted then return "gone" end
  if task.after and not request.waiting then return "needs-watches" end
  if request.waiting and require("waiter").isTooLate(tasks.shard, request.waiting) then return "too-late" end

  -- What a succeeded task has apart is its result, unless it has kept its payload there.
  if request.isReplay then task.payloadApart, task.isPayloadKept, task.result = task.isPayloadKept, nil, nil end
  task.state, task.version, task.finishedAtMs, task.endReason = "scheduled", request.version, 0, nil
  task.attemptsEnded, task.interruptions = 0, 0
  task.dueAtMs = math.max(tasks.shard.nowMs + request.delayMs, task.runAtMs)
  task.expiryFromMs = task.dueAtMs
  -- In a group it goes back to the place of its `runAt`, unless it is to wait.
  if task.arrival and request.delayMs == 0 then task.dueAtMs, task.letGoAtMs = task.runAtMs, tasks.shard.nowMs end
  if task.after then require("waiter").begin(tasks, task, request.waiting, task) else tasks:save(task) end
  return request.isReplay and "replayed" or "redriven"
end)
