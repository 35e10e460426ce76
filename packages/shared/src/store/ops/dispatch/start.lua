#!lua flags=allow-oom
-- Begins attempts for a worker's refs. This is the last check before a delivery: it drops stale and duplicate refs, and
-- holds back early ones. Repeated with the same token it answers the same tasks.
local attempts = require("attempts")
local claims = require("claims")
local lines = require("lines")
local rules = require("rules")
local Tasks = require("tasks")

-- A record to deliver, a number of milliseconds to wait, or false.
local function decide(tasks, id, version, request)
  local started, waitMs = attempts.begin(tasks, id, request, version)
  if started then return started end
  -- Whatever its version: a forced cancel changes that, and cannot take back a start whose answer was lost.
  local task = tasks:get(id)
  return task and task.state == "running" and task.token == request.token and attempts.lease(tasks, task, request) or waitMs or false
end

return function(shard, request)
  local hold = rules.holdOf(shard, request)
  if hold then return { hold = hold, nowMs = shard.nowMs } end

  local tasks, reply = Tasks.open(shard), { nowMs = shard.nowMs, micros = shard.micros, queueVersion = shard.settings.version, raw = {} }
  tasks:fetch(request.ids)
  local isStarted = {}
  for index, id in ipairs(request.ids) do
    reply.raw[index] = not isStarted[id] and decide(tasks, id, request.versions[index], request)
    isStarted[id] = isStarted[id] or type(reply.raw[index]) == "string"
  end
  reply.nextRefs = tasks.ofRules.group and require("successors").claim(tasks)
  tasks:commit()
  -- Stale refs are no sign that a backlog drains.
  claims.noteStart(shard, tasks.bytes + #tasks.changedIds > 0 and request.oldestMs or math.huge)

  reply.hasLine = request.hosts and redis.call("EXISTS", shard.key.parked) == 1 and {} or nil
  for index, host in ipairs(reply.hasLine and request.hosts or {}) do reply.hasLine[index] = #lines.entries(shard, "slots", host, 1) > 0 end
  return reply
end
