#!lua flags=allow-oom
-- Begins attempts for a worker's refs. This is the last check before a delivery: it drops stale and duplicate refs, and
-- holds back early ones. Repeated with the same token it answers the same tasks.
local attempts = require("attempts")
local claims = require("claims")
local lines = require("lines")
local rules = require("rules")
local Tasks = require("tasks")

-- A record to deliver, a number of milliseconds to wait, or false. One that leads a bundle comes with its riders. If that
-- answer is lost they are not answered again, and their leases lapse.
local function decide(tasks, id, version, request)
  local leads = tasks.shard.settings.bundle and string.find(id, "\31", 1, true)
  if leads and require("riders").isFull(tasks) then return 0 end
  local started, waitMs = attempts.begin(tasks, id, request, version)
  if started and leads then return { started, require("riders").begin(tasks, tasks:get(id), request) } end
  if started then return started end
  -- Whatever its version: a forced cancel changes that, and cannot take back a start whose answer was lost.
  local task = tasks:get(id)
  return task and task.state == "running" and task.token == request.token and not task.rides and attempts.lease(tasks, task, request) or waitMs or false
end

return function(shard, request)
  local hold = rules.holdOf(shard, request)
  if hold then return { hold = hold, nowMs = shard.nowMs } end

  local tasks, reply = Tasks.open(shard), { nowMs = shard.nowMs, micros = shard.micros, queueVersion = shard.settings.version, raw = {} }
  tasks:fetch(request.ids)
  local isStarted = {}
  for index, id in ipairs(request.ids) do
    reply.raw[index] = not isStarted[id] and decide(tasks, id, request.versions[index], request)
    isStarted[id] = isStarted[id] or reply.raw[index] and type(reply.raw[index]) ~= "number"
  end
  reply.nextRefs = tasks.ofRules.group and require("successors").claim(tasks)
  tasks:commit()
  reply.endpoints = tasks.endpoints
  -- Stale refs are no sign that a backlog drains.
  claims.noteStart(shard, tasks.bytes + #tasks.changedIds > 0 and request.oldestMs or math.huge)

  reply.hasLine = request.lines and redis.call("EXISTS", shard.key.parked) == 1 and {} or nil
  for index, line in ipairs(reply.hasLine and request.lines or {}) do reply.hasLine[index] = #lines.entries(shard, "slots", line, 1) > 0 end
  return reply
end
