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

-- A limited queue's refs wait in workers for as long as its limits say, and are rarely lost.
local windows = shard.settings.limited and { FIRST_SIZE = 4, FIRST_LAPSE_MS = 3000, MAX_LAPSE_MS = 30000 }
  or { FIRST_SIZE = 32, FIRST_LAPSE_MS = 1500, MAX_LAPSE_MS = 3000 }

function windows.new() return { size = windows.FIRST_SIZE, lapses = 0, lapseAtMs = clock.nowMs + windows.FIRST_LAPSE_MS } end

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
