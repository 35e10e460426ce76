#!lua flags=allow-oom
-- Notes the time for one process, as each does every second. Answers whether its last note is still there, the new
-- note, the store's format, whether the store is fenced, and the kind of its pause.
-- keys: format pulses last_version pause
local clock = require("clock")
local format = require("format")
local key = require("keys")

local FORGET_AFTER_MS = 7 * 24 * 3600 * 1000
local process, lastNoteMs = ARGV[1], tonumber(ARGV[2])

local isWhole = (tonumber(redis.call("ZSCORE", key.pulses, process)) or 0) >= lastNoteMs
if lastNoteMs == 0 then redis.call("ZREMRANGEBYSCORE", key.pulses, "-inf", clock.nowMs - FORGET_AFTER_MS) end
local noteMs = math.max(lastNoteMs + 1, clock.nowMs)
redis.call("ZADD", key.pulses, noteMs, process)
return { isWhole, noteMs, redis.call("GET", key.format), format.isFenced(key.last_version), redis.call("HGET", key.pause, "kind") }
