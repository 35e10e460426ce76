#!lua flags=no-writes
-- Counts a shard's tasks by state, then the overdue ones, then the due time of the oldest of those, then its schedules.
-- keys: due claimed running succeeded dead cancelled expired schedule_index
local clock = require("clock")
local key = require("keys")

local nowMs = clock.nowMs
local waiting, overdue, oldestMs = 0, 0, false
for _, set in ipairs({ key.due, key.claimed }) do
  waiting = waiting + redis.call("ZCARD", set)
  local late = redis.call("ZCOUNT", set, "-inf", nowMs - 1)
  if late > 0 then
    overdue = overdue + late
    oldestMs = math.min(oldestMs or nowMs, tonumber(redis.call("ZRANGE", set, 0, 0, "WITHSCORES")[2]))
  end
end
local reply = { waiting }
for _, set in ipairs({ key.running, key.succeeded, key.dead, key.cancelled, key.expired }) do
  reply[#reply + 1] = redis.call("ZCARD", set)
end
return { reply, overdue, oldestMs, redis.call("ZLEXCOUNT", key.schedule_index, "[\0", "(\1") }
