#!lua flags=allow-oom
-- Schedules dead or expired tasks again, with fresh attempts. They keep their `runAt`, history and webhook id.
return require("requests").scriptForStored(function(tasks, task, request)
  if task.finishedAtMs == 0 then return task.state end
  if task.state ~= "dead" and task.state ~= "expired" then return "finished" end

  task.state, task.version, task.finishedAtMs, task.endReason = "scheduled", request.version, 0, nil
  task.attemptsEnded, task.interruptions = 0, 0
  task.dueAtMs = math.max(tasks.shard.nowMs + request.delayMs, task.runAtMs)
  task.expiryFromMs = task.dueAtMs
  -- In a group it goes back to the place of its `runAt`, unless it is to wait.
  if task.arrival and request.delayMs == 0 then task.dueAtMs, task.letGoAtMs = task.runAtMs, tasks.shard.nowMs end
  tasks:save(task)
  return "redriven"
end)
