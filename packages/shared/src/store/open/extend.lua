#!lua flags=allow-oom
-- The heartbeats of open attempts. Unlike a worker's, one cannot take up a lease that was found lapsed.
-- Answers for each false, or the end of its lease and whether its holder should stop.
local clock = require("clock")
local shard = require("shard")
local tasks = require("tasks")

local nowMs, extensions = clock.nowMs, shard.input.extensions

local function decide(task, extension)
  local leaseUntilMs = math.min(nowMs + extension.leaseMs, extension.openUntilMs or math.huge)
  if not task or task.token ~= extension.token or leaseUntilMs <= nowMs then return false end
  if task.blockedUntilMs > nowMs then
    -- Its task was replaced, and the replacement waits for it.
    task.blockedUntilMs = leaseUntilMs
    tasks.save(task)
    return { leaseUntilMs, true }
  end
  if task.state ~= "running" then return false end
  -- A receiver may send one before it has answered with 202.
  task.isOpen, task.leaseUntilMs, task.progress = true, leaseUntilMs, extension.progress or task.progress
  tasks.save(task)
  return { leaseUntilMs, task.cancelAsked or false }
end

tasks.loadAll(tasks.idsOf(extensions))
local replies = {}
for index, extension in ipairs(extensions) do replies[index] = decide(tasks.loaded[extension.id], extension) end
tasks.commit()
return replies
