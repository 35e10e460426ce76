#!lua flags=allow-oom
-- Writes a queue's document, if it still has the version that the caller read (0 for none).
-- keys: queues queue_names queues_to_copy last_queue_version
local clock = require("clock")
local key = require("keys")

local nowMs = clock.nowMs
local name, expected, document, needsCopies, maxQueues = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4] == "1", tonumber(ARGV[5])

local stored = redis.call("HGET", key.queues, name)
if (stored and tonumber(string.match(stored, "^%d+")) or 0) ~= expected then return "changed" end
if not stored and redis.call("HLEN", key.queues) >= maxQueues then return "too-many" end

-- Based on the time, so that it still rises after a deletion, and after a failover has lost the last few writes.
local version = string.format("%.0f", math.max(nowMs, (tonumber(redis.call("GET", key.last_queue_version)) or 0) + 1))
redis.call("SET", key.last_queue_version, version)
redis.call("HSET", key.queues, name, version .. " " .. document)
redis.call("ZADD", key.queue_names, 0, name)
if needsCopies then redis.call("ZADD", key.queues_to_copy, nowMs, name) end
return tonumber(version)
