#!lua flags=allow-oom
-- Empties a partition of a queue, in constant time. It runs on the side queue that takes over the records, so that
-- the name is free at once while sweep.lua clears their tags.
local constants = require("constants")
local keysOf = require("shard-keys")
local sorted = require("sorted")
local timers = require("timers")

local OTHER_KEYS = { "schedules", "upcoming", "schedule_index", "lines", "reminded_to", "groups", "group_timers" }

return function(shard, input)
  local queue = shard.parentQueue
  local key = keysOf(shard.prefix, queue)
  redis.call("SET", key.barrier, shard.nowMs)
  if shard.settings.version >= input.version then return end
  -- This copy turns away an api that still believes in the queue.
  redis.call("HSET", key.queue_copies, queue, cjson.encode(input))
  sorted.count(key.dead_counts, "", 0 - redis.call("ZCARD", key.dead))
  for _, names in ipairs({ constants.WAITING_SETS, constants.STATES, OTHER_KEYS }) do
    for _, name in ipairs(names) do redis.call("UNLINK", key[name]) end
  end
  for _, hash in ipairs({ key.windows, key.limiters }) do redis.call("HDEL", hash, queue) end
  for _, set in ipairs({ key.stalls, key.pull_due, key.open_counts, key.dead_counts, key.deferred, key.lined_up_from }) do
    redis.call("ZREM", set, queue)
  end
  for _, kind in ipairs({ "tasks", "republish", "schedules", "parked", "groups", "expiry" }) do
    redis.call("ZREM", key.timers, timers.nameOf(queue, kind))
  end
  if redis.call("EXISTS", key.records) == 1 then redis.call("RENAME", key.records, shard.key.records) end
  timers.request(shard, "tasks", shard.nowMs)
end
