#!lua flags=allow-oom
-- Empties a partition of a queue, in constant time. It runs on the side queue that takes over the records, so that
-- the name is free at once while sweep.lua clears their tags, and read-news.lua tells those that waited for them.
local claims = require("claims")
local constants = require("constants")
local priorities = require("priorities")
local shards = require("shard")
local sorted = require("sorted")
local timers = require("timers")

local OTHER_KEYS = {
  "schedules", "upcoming", "schedule_index", "lines", "reminded_to", "groups", "group_timers", "hours_review", "endpoints", "log", "log_begun",
}

return function(shard, input)
  local queue, deleted = shard.parentQueue, { nowMs = shard.nowMs }
  shards.open(deleted, queue, 1)
  local key = deleted.key
  redis.call("SET", key.barrier, shard.nowMs)
  if shard.settings.version >= input.version then return end
  -- This copy turns away an api that still believes in the queue.
  redis.call("HSET", key.queue_copies, queue, cjson.encode(input))
  sorted.count(key.dead_counts, "", 0 - redis.call("ZCARD", key.dead))
  for _, names in ipairs({ priorities.waitingSets(deleted, true), constants.STATES, OTHER_KEYS }) do
    for _, name in ipairs(names) do redis.call("UNLINK", key[name]) end
  end
  redis.call("HDEL", key.limiters, queue)
  redis.call("HDEL", key.queue_copies, queue .. shards.USES_MARK)
  for _, priority in ipairs(priorities.inUse(deleted)) do
    claims.writeWindow(deleted, priority, nil)
    timers.set(deleted, priorities.name("take", priority), math.huge)
  end
  for _, set in ipairs({ key.stalls, key.open_counts, key.dead_counts, key.last_expired, key.deferred, key.lined_up_from }) do
    redis.call("ZREM", set, queue)
  end
  for _, kind in ipairs({ "tasks", "republish", "schedules", "parked", "groups", "expiry", "hours", "watches" }) do
    redis.call("ZREM", key.timers, timers.nameOf(queue, kind))
  end
  for _, name in ipairs({ "records", "watches", "watch_index", "watch_timers" }) do
    if redis.call("EXISTS", key[name]) == 1 then redis.call("RENAME", key[name], shard.key[name]) end
  end
  if deleted.uses.after then timers.request(shard, "watches", shard.nowMs) end
  timers.request(shard, "tasks", shard.nowMs)
end
