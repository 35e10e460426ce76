#!lua flags=allow-oom
-- Notes the time for one process, as each does every second, unless the store has another format than that process.
-- Answers the store's format, whether the last note is still there, the new note, and the kind of the store's pause.
-- keys: format pulses pause
local clock = require("clock")
local key = require("keys")

local FORGET_AFTER_MS = 7 * 24 * 3600 * 1000
local process, lastNoteMs, ownFormat = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local document = redis.call("GET", key.format)
local format = document and cjson.decode(document).version
if format and format ~= ownFormat then return { format } end

local isWhole = (tonumber(redis.call("ZSCORE", key.pulses, process)) or 0) >= lastNoteMs
if lastNoteMs == 0 then redis.call("ZREMRANGEBYSCORE", key.pulses, "-inf", clock.nowMs - FORGET_AFTER_MS) end
local noteMs = math.max(lastNoteMs + 1, clock.nowMs)
redis.call("ZADD", key.pulses, noteMs, process)
return { format, isWhole, noteMs, redis.call("HGET", key.pause, "kind") }
