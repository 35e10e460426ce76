#!lua flags=allow-oom
-- Empties a partition of a queue, in constant time. It runs on the side queue that takes over the records, so that
-- the name is free at once while sweep.lua clears their tags.
-- keys: records windows stalls unvisited deferred limiters paused parking dead_counts lined_up_from pull_due open_counts barrier parent_records parent_due parent_claimed parent_parked parent_lines parent_running parent_succeeded parent_dead parent_cancelled parent_expired parent_schedules parent_upcoming parent_schedule_index parent_groups parent_group_lines parent_group_timers parent_lined_up
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local nowMs, input, settings = clock.nowMs, shard.input, shard.settings

redis.call("SET", key.barrier, nowMs)
if settings.version >= input.version then return "older" end
-- This copy turns away an api that still believes in the queue.
redis.call("HSET", key.queue_settings, shard.parentQueue, ARGV[2])
redis.call("ZINCRBY", key.dead_counts, 0 - redis.call("ZCARD", key.parent_dead), "")
redis.call("ZREM", key.dead_counts, shard.parentQueue)
redis.call("UNLINK", key.parent_due, key.parent_claimed, key.parent_running, key.parent_succeeded, key.parent_dead,
  key.parent_cancelled, key.parent_expired, key.parent_schedules, key.parent_upcoming, key.parent_schedule_index,
  key.parent_parked, key.parent_lines, key.parent_groups, key.parent_group_lines, key.parent_group_timers, key.parent_lined_up)
redis.call("HDEL", key.windows, shard.parentQueue)
redis.call("ZREM", key.stalls, shard.parentQueue)
redis.call("ZREM", key.pull_due, shard.parentQueue)
redis.call("ZREM", key.open_counts, shard.parentQueue)
redis.call("ZREM", key.unvisited, shard.parentQueue)
redis.call("HDEL", key.limiters, shard.parentQueue)
redis.call("HDEL", key.parking, shard.parentQueue)
redis.call("SREM", key.paused, shard.parentQueue)
redis.call("ZREM", key.deferred, shard.parentQueue)
redis.call("ZREM", key.lined_up_from, shard.parentQueue)
for _, side in ipairs({ "", ":schedules", ":parked", ":groups" }) do visits.set(shard.parentQueue .. side, math.huge) end
if redis.call("EXISTS", key.parent_records) == 1 then redis.call("RENAME", key.parent_records, key.records) end
visits.request(shard.queue, nowMs)
return "deleted"
