#!lua flags=allow-oom
-- Empties a partition of a queue, in constant time. It runs on the side queue that takes over the records, so that
-- the name is free at once while sweep.lua clears their tags.
local sorted = require("sorted")
local timers = require("timers")

return function(shard, input)
  local key, queue = shard.key, shard.parentQueue
  redis.call("SET", key.barrier, shard.nowMs)
  if shard.settings.version >= input.version then return end
  -- This copy turns away an api that still believes in the queue.
  redis.call("HSET", key.queue_copies, queue, cjson.encode(input))
  sorted.count(key.dead_counts, "", 0 - redis.call("ZCARD", key.parent_dead))
  redis.call("UNLINK", key.parent_due, key.parent_claimed, key.parent_running, key.parent_succeeded, key.parent_dead,
    key.parent_cancelled, key.parent_expired, key.parent_schedules, key.parent_upcoming, key.parent_schedule_index,
    key.parent_parked, key.parent_lined_up, key.parent_lines, key.parent_reminded_to, key.parent_groups, key.parent_group_timers)
  for _, hash in ipairs({ key.windows, key.limiters }) do redis.call("HDEL", hash, queue) end
  for _, set in ipairs({ key.stalls, key.pull_due, key.open_counts, key.dead_counts, key.deferred, key.lined_up_from }) do
    redis.call("ZREM", set, queue)
  end
  for _, kind in ipairs({ "tasks", "republish", "schedules", "parked", "groups", "expiry" }) do
    redis.call("ZREM", key.timers, timers.nameOf(queue, kind))
  end
  if redis.call("EXISTS", key.parent_records) == 1 then redis.call("RENAME", key.parent_records, key.records) end
  timers.request(shard, "tasks", shard.nowMs)
end
