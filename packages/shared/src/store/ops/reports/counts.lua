#!lua flags=no-writes
-- Counts a shard's tasks by state, its overdue ones by what they wait on, and its schedules.
local constants = require("constants")
local priorities = require("priorities")
local record = require("record")
local server = require("server")

-- A task that its hours have held keeps its place by its own time, but is late only from their opening.
local function lateFromMs(shard, id, score)
  return math.max(score, record.decode(id, redis.call("HGET", shard.key.records, id)).freeFromMs or 0)
end

local function overdueIn(shard, sets)
  local overdue, oldestAtMs = { 0 }, nil
  for _, set in ipairs(sets) do
    local first = redis.call("ZRANGE", shard.key[set], "0", "0", "WITHSCORES")
    local firstMs = tonumber(first[2]) or math.huge
    if firstMs < shard.nowMs then
      server.countSteps(shard.key[set], firstMs, shard.nowMs, shard.nowMs - firstMs, overdue)
      oldestAtMs = math.min(oldestAtMs or shard.nowMs, lateFromMs(shard, first[1], firstMs))
    end
  end
  return { tasks = overdue[1], oldestAtMs = oldestAtMs }
end

return function(shard)
  local counts, late = {}, { free = overdueIn(shard, priorities.waitingSets(shard)) }
  for waitsOn, kind in pairs(constants.LINES) do late[waitsOn] = kind.makesLate and overdueIn(shard, { kind.list }) end
  for _, state in ipairs(constants.STATES) do
    for _, set in ipairs(state == "scheduled" and priorities.waitingSets(shard, true) or { state }) do
      counts[state] = (counts[state] or 0) + redis.call("ZCARD", shard.key[set])
    end
  end
  return { counts = counts, late = late, schedules = redis.call("ZLEXCOUNT", shard.key.schedule_index, "[\0", "(\1") }
end
