#!lua flags=allow-oom
-- Gives waiting tasks a new time, a new priority, or both. The new version makes refs to the old one stale.
local constants = require("constants")
local spread = require("spread")

local function setTime(shard, task, request)
  task.runAtMs = request.runAtMs or shard.nowMs + request.delayMs
  task.dueAtMs, task.moved = task.runAtMs, true
  if not request.isExact then spread.place(shard, task, task.id) end
  -- A redriven task keeps its status part, and its time to expiry now counts from the new `runAt`.
  if task.expiryFromMs > 0 then task.expiryFromMs = task.runAtMs end
end

return require("requests").scriptForStored(function(tasks, task, request)
  if task.finishedAtMs > 0 then return "finished" end
  if task.inAttempt then return "running" end

  if request.runAtMs or request.delayMs then setTime(tasks.shard, task, request) end
  if request.priority then task.priority, task.lentPriority = nil, nil end
  if request.priority and request.priority ~= constants.DEFAULT_PRIORITY then tasks:extend(task, { priority = request.priority }) end
  task.version = request.version
  tasks:save(task)
  return "moved"
end)
