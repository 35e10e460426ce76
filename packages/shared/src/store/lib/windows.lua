-- The state of a shard's claims, kept only while it has any.
--   size       how many claims there may be
--   fullAtMs   since when due tasks have waited for room
--   watched    one claim; if nobody has started it by `lapseAtMs`, all claims are published again
--   lapses     how often that has happened in a row
-- keys: windows claimed
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local windows = {}

function windows.read()
  local stored = redis.call("HGET", key.windows, shard.queue)
  return stored and cjson.decode(stored)
end

function windows.write(window) redis.call("HSET", key.windows, shard.queue, cjson.encode(window)) end

function windows.remove() redis.call("HDEL", key.windows, shard.queue) end

-- Calls the poller when half of a full window has drained.
function windows.refillIfDrained()
  local window = windows.read()
  if window and window.fullAtMs and redis.call("ZCARD", key.claimed) <= window.size / 2 then
    visits.request(shard.queue, clock.nowMs)
  end
end

return windows
