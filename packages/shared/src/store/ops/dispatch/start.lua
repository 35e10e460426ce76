#!lua flags=allow-oom
-- Begins attempts for a worker's refs. This is the last check before a delivery: it drops stale and duplicate refs, and
-- holds back early ones. Repeated with the same token it answers the same tasks.
local attempts = require("attempts")
local claims = require("claims")
local lines = require("lines")
local rules = require("rules")
local Tasks = require("tasks")

-- A record to deliver, a number of milliseconds to wait, or false.
local function decide(tasks, task, version, request)
  if not task or task.leaseUntilMs then return false end
  -- A forced cancel changes the version, and cannot take back a start whose answer was lost.
  if task.state == "running" and task.token == request.token then return attempts.lease(tasks, task, request) end
  if task.state ~= "scheduled" or task.version ~= version then return false end
  local started, waitMs = attempts.begin(tasks, task, request)
  return started or waitMs or false
end

return function(shard, request)
  local hold = rules.holdOf(shard, request)
  if hold then return hold end

  local tasks, reply = Tasks.open(shard), { nowMs = shard.nowMs, micros = shard.micros, queueVersion = shard.settings.version, raw = {} }
  tasks:loadAll(request.ids)
  for index, id in ipairs(request.ids) do reply.raw[index] = decide(tasks, tasks.byId[id], request.versions[index], request) end
  reply.nextRefs = tasks.ofRules.group and require("successors").claim(tasks)
  tasks:commit()
  claims.noteStart(shard, request.oldestMs)

  reply.hasLine = request.hosts and redis.call("EXISTS", shard.key.parked) == 1 and {} or nil
  for index, host in ipairs(reply.hasLine and request.hosts or {}) do reply.hasLine[index] = #lines.entries(shard, "slots", host, 1) > 0 end
  return reply
end
