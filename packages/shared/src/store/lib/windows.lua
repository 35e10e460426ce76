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

local patience = require("server").PATIENCE

-- A window that drains by half in under `GROW_UNDER_MS` doubles, and in over `SHRINK_OVER_MS` halves, so that refs wait
-- about a second in workers. A limited queue's wait there for as long as its limits say, and are rarely lost.
local windows = shard.settings.limited
    and { FIRST_SIZE = 4, FIRST_LAPSE_MS = 3000, MAX_LAPSE_MS = 30000, GROW_UNDER_MS = 300, SHRINK_OVER_MS = 800 }
  or { FIRST_SIZE = 32, FIRST_LAPSE_MS = 1500 * patience, MAX_LAPSE_MS = 3000 * patience, GROW_UNDER_MS = 300 * patience, SHRINK_OVER_MS = 800 * patience }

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
