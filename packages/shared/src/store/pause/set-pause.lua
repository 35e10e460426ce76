#!lua flags=allow-oom
-- Decides the pause of everything, which the partitions then copy. An empty kind ends it. With a value of
-- BELFRY_START_PAUSED, it acts only if that is not the one that it remembers.
-- keys: pause
local clock = require("clock")
local key = require("keys")

local kind, startValue = ARGV[1], ARGV[2]
local stored = redis.call("HMGET", key.pause, "version", "start_value")
if startValue and startValue == stored[2] then return "known" end
if startValue then redis.call("HSET", key.pause, "start_value", startValue) end
local version = math.max(clock.nowMs, (tonumber(stored[1]) or 0) + 1)
redis.call("HSET", key.pause, "version", string.format("%.0f", version), "kind", kind)
return "set"
