#!lua flags=no-writes
-- Counts a shard's tasks by state, then the overdue ones that are free to go, parked and lined up, then its schedules.
-- keys: due claimed parked lined_up running succeeded dead cancelled expired schedule_index
local clock = require("clock")
local key = require("keys")
local server = require("server")

local nowMs = clock.nowMs

-- Answers how many are overdue in these sets, and the due time of the oldest.
local function overdueIn(sets)
  local overdue, oldestMs = { 0 }, false
  for _, set in ipairs(sets) do
    local firstMs = tonumber(redis.call("ZRANGE", set, 0, 0, "WITHSCORES")[2]) or nowMs
    if firstMs < nowMs then
      server.countSteps(set, firstMs, nowMs, nowMs - firstMs, overdue)
      oldestMs = math.min(oldestMs or nowMs, firstMs)
    end
  end
  return { overdue[1], oldestMs }
end

local byState = { 0 }
for _, set in ipairs({ key.due, key.claimed, key.parked, key.lined_up }) do byState[1] = byState[1] + redis.call("ZCARD", set) end
for _, set in ipairs({ key.running, key.succeeded, key.dead, key.cancelled, key.expired }) do
  byState[#byState + 1] = redis.call("ZCARD", set)
end
local schedules = redis.call("ZLEXCOUNT", key.schedule_index, "[\0", "(\1")
return { byState, overdueIn({ key.due, key.claimed }), overdueIn({ key.parked }), overdueIn({ key.lined_up }), schedules }
