#!lua flags=allow-oom
-- The heartbeats of open attempts. Unlike a worker's, one cannot take up a lease that was found lapsed.
local attempts = require("attempts")
local replaced = require("replaced")
local Tasks = require("tasks")

local function decide(tasks, task, extension)
  local nowMs = tasks.shard.nowMs
  local leaseUntilMs = math.min(nowMs + extension.leaseMs, extension.openUntilMs or math.huge)
  if not task or task.token ~= extension.token or leaseUntilMs <= nowMs then return false end
  if task.blockedUntilMs > nowMs then
    replaced.waitUntil(tasks, task, leaseUntilMs)
    return { leaseUntilMs = leaseUntilMs, cancelRequested = true }
  end
  if task.state ~= "running" then return false end
  -- A receiver may send one before it has answered with 202.
  task.isOpenAttempt, task.progress = true, extension.progress or task.progress
  attempts.prolong(tasks, task, leaseUntilMs)
  return { leaseUntilMs = leaseUntilMs, cancelRequested = task.cancelAsked or false }
end

return function(shard, extensions)
  local tasks, replies = Tasks.open(shard), {}
  tasks:fetch(extensions)
  for index, extension in ipairs(extensions) do replies[index] = decide(tasks, tasks:get(extension.id), extension) end
  tasks:commit()
  return replies
end
