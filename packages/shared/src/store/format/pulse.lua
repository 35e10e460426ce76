#!lua flags=allow-oom
-- Notes the time for one process, as each does every second, unless the store has another format than that process.
-- Answers the store's format, whether the last note is still there, the new note, and whether everything is paused.
local constants = require("constants")

local FORGET_AFTER_MS = 7 * 24 * 3600 * 1000

return function(meta, input)
  local key, document = meta.key, redis.call("GET", meta.key.format)
  local format = document and cjson.decode(document).version
  if format and format ~= constants.FORMAT then return { format = format } end

  local isWhole = (tonumber(redis.call("ZSCORE", key.pulses, input.name)) or 0) >= input.lastNoteMs
  if input.lastNoteMs == 0 then redis.call("ZREMRANGEBYSCORE", key.pulses, "-inf", meta.nowMs - FORGET_AFTER_MS) end
  local noteMs = math.max(input.lastNoteMs + 1, meta.nowMs)
  redis.call("ZADD", key.pulses, noteMs, input.name)
  return { format = format, isWhole = isWhole, noteMs = noteMs, isPaused = redis.call("HGET", key.pause_of_all, "kind") == "all" }
end
