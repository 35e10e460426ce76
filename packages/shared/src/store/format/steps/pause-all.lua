#!lua flags=allow-oom
-- In format 1, BELFRY_START_PAUSED went through the queues one by one. Where that was cut short, this pauses everything.
-- keys: pause
local key = require("keys")

local kind, version, copied = unpack(redis.call("HMGET", key.pause, "kind", "version", "copied"))
if kind == "each" and copied ~= version then redis.call("HSET", key.pause, "kind", "all") end
