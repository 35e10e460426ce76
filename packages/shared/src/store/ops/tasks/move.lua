#!lua flags=allow-oom
-- Gives waiting tasks a new time. The new version makes refs to the old one stale.
local spread = require("spread")

return require("requests").scriptForStored(function(tasks, task, request)
  if task.finishedAtMs > 0 then return "finished" end
  if task.inAttempt then return "running" end

  task.runAtMs = request.runAtMs or tasks.shard.nowMs + request.delayMs
  task.dueAtMs, task.version, task.moved = task.runAtMs, request.version, true
  if not request.isExact then spread.place(tasks.shard, task, task.id) end
  -- A redriven task keeps its status part, and its time to expiry now counts from the new `runAt`.
  if task.expiryFromMs > 0 then task.expiryFromMs = task.runAtMs end
  tasks:save(task)
  return "moved"
end)
