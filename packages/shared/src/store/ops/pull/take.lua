#!lua flags=allow-oom
-- Begins open attempts at a pull queue's oldest due tasks of one priority. If its answer is lost, their leases lapse.
local attempts = require("attempts")
local priorities = require("priorities")
local record = require("record")
local rules = require("rules")
local sorted = require("sorted")
local Tasks = require("tasks")
local timers = require("timers")

local function largePayloadBytes(tasks, id)
  local isPlain = tasks.unread[id] and record.hasOnlyWaited(tasks.unread[id])
  return #(not isPlain and tasks:largePayload(tasks:get(id)) or "")
end

return function(shard, request)
  local refusal = shard.settings.version > request.queueVersion and "stale-queue" or rules.holdOf(shard, request)
  if refusal then return { hold = refusal, nowMs = shard.nowMs } end

  local tasks, reply = Tasks.open(shard), { nowMs = shard.nowMs, ids = {}, raw = {} }
  local due = priorities.key(shard, "due", request.priority)
  local ids = sorted.upTo(due, math.min(shard.nowMs, request.dueByMs), request.count)
  tasks:fetch(ids)
  for _, id in ipairs(ids) do
    if request.maxBytes - tasks.bytes < (request.mayOverrun and 0 or largePayloadBytes(tasks, id)) then break end
    local started, waitMs = attempts.begin(tasks, id, request)
    if waitMs == 0 then break end
    if started then reply.ids[#reply.ids + 1], reply.raw[#reply.raw + 1] = id, started end
    -- A group with room for several gives its next task too.
    local task = tasks.byId[id]
    local nextId = task and task.arrival and require("groups").settle(tasks, require("groups").of(tasks, id)).next
    if nextId and nextId ~= id and priorities.of(tasks:get(nextId)) <= request.priority and #ids < request.count then ids[#ids + 1] = nextId end
  end
  tasks:commit()

  local nextDueMs = sorted.firstScore(due)
  timers.set(shard, priorities.name("take", request.priority), nextDueMs)
  reply.nextDueMs = nextDueMs < math.huge and string.format("%.0f", nextDueMs) or "Infinity"
  return reply
end
