-- The state of a shard's claims, kept only while it has any.
--   size       how many claims there may be
--   fullAtMs   since when due tasks have waited for room
--   watched    one claim; if nobody has started it by `lapseAtMs`, all claims are published again
--   lapses     how often that has happened in a row
-- keys: windows claimed due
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

-- Workers drop the refs of a queue that is paused or pulls. Back in `due`, its tasks can be taken, or claimed anew.
function windows.unclaimAll()
  local claims, entries = redis.call("ZRANGE", key.claimed, 0, -1, "WITHSCORES"), {}
  for at = 1, #claims, 2 do entries[at], entries[at + 1] = claims[at + 1], claims[at] end
  if #claims > 0 then redis.call("ZADD", key.due, unpack(entries)) end
  redis.call("DEL", key.claimed)
  windows.remove()
end

-- Calls the poller when half of a full window has drained.
function windows.refillIfDrained()
  local window = windows.read()
  if window and window.fullAtMs and redis.call("ZCARD", key.claimed) <= window.size / 2 then
    visits.request(shard.queue, clock.nowMs)
  end
end

return windows
