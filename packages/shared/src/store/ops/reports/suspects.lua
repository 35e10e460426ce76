#!lua flags=no-writes
-- A shard with overdue work has a timer that is due, put off or held, or claims, or tasks in lines. This names a bounded
-- number of each, so that no other queue is looked at, and the queues that have most dead tasks, or expired ones lately.
local claims = require("claims")
local sorted = require("sorted")
local timers = require("timers")

local MOST, LATELY_MS = 32, 3600 * 1000

return function(partition, input)
  local key, nowMs, names, isPartial = partition.key, partition.nowMs, {}, false
  for _, list in ipairs({
    sorted.upTo(key.timers, nowMs + input.putOffMs, MOST),
    redis.call("ZRANGE", key.timers, timers.HELD, timers.HELD, "BYSCORE", "LIMIT", 0, MOST),
    sorted.upTo(key.pull_due, nowMs, MOST),
    claims.queuesIn(redis.call("HRANDFIELD", key.windows, MOST)),
    sorted.upTo(key.lined_up_from, nowMs, MOST),
  }) do
    isPartial = isPartial or #list == MOST
    for _, name in ipairs(list) do names[#names + 1] = name end
  end
  local dead = redis.call("ZRANGE", key.dead_counts, 0, MOST, "REV", "WITHSCORES")
  local expired = redis.call("ZRANGE", key.last_expired, "+inf", nowMs - LATELY_MS, "BYSCORE", "REV", "LIMIT", 0, MOST, "WITHSCORES")
  return { expired = expired, names = names, isPartial = isPartial, dead = dead, isDeadPartial = #dead > 2 * MOST }
end
