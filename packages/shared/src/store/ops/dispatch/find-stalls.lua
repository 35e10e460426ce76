#!lua flags=allow-oom
-- Names the timers of a partition that no poller has served, and the shards whose claims stand still. It puts the latter
-- off, so that only one worker hears of each.
local constants = require("constants")
local sorted = require("sorted")
local timers = require("timers")

local MOST = 16

return function(partition)
  local key, nowMs = partition.key, partition.nowMs
  -- The latest come first, since with no poller those of other kinds are never served.
  local missed = redis.call("ZRANGE", key.timers, nowMs - timers.LEAD_MS - constants.STALL_MS, "-inf", "BYSCORE", "REV", "LIMIT", 0, MOST)
  local stalled, found = sorted.upTo(key.stalls, nowMs, MOST, "WITHSCORES"), {}
  if #missed + #stalled == 0 then return end
  -- A backlog that waits for its limit comes up again and again. The more there are, the rarer, so that they hide no other.
  local againAtMs = nowMs + constants.STALL_MS * math.ceil(redis.call("ZCARD", key.stalls) / MOST)
  for at = 1, #stalled, 2 do
    sorted.put(key.stalls, stalled[at], againAtMs)
    found[#found + 1] = { queue = stalled[at], reason = stalled[at + 1] == "0" and "unpublished" or "unstarted" }
  end
  return { missed = missed, stalled = found }
end
