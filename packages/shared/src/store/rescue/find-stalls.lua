#!lua flags=allow-oom
-- Names the shards of a partition whose work stands still, each with the reason. It puts off those that it names, so
-- that only one worker hears of each.
-- keys: stalls unvisited
local clock = require("clock")
local key = require("keys")
local layout = require("layout")
local visits = require("visits")

local nowMs, found = clock.nowMs, {}
local MOST = 16

local function earliest(setKey, ...) return redis.call("ZRANGE", setKey, "-inf", nowMs, "BYSCORE", "LIMIT", 0, MOST, ...) end

-- A task for now is overdue from the start. So a visit counts as missed only if it is still not made a while after it was
-- first seen here. The latest come first, since with no poller the visits that only trim or requeue are never made.
for _, name in ipairs(redis.call("ZRANGE", key.heads, nowMs - visits.LEAD_MS, "-inf", "BYSCORE", "REV", "LIMIT", 0, MOST)) do
  if not string.find(string.gsub(name, ":notices$", ""), ":") then redis.call("ZADD", key.unvisited, "NX", nowMs + layout.STALL_MS, name) end
end
for _, queue in ipairs(earliest(key.unvisited)) do
  redis.call("ZREM", key.unvisited, queue)
  found[#found + 1] = { queue, "unvisited" }
end

local stalled = earliest(key.stalls, "WITHSCORES")
if #stalled == 0 then return found end
-- A backlog that waits for its limit comes up again and again. The more there are, the rarer, so that they hide no other.
local againAtMs = nowMs + layout.STALL_MS * math.ceil(redis.call("ZCARD", key.stalls) / MOST)
for at = 1, #stalled, 2 do
  redis.call("ZADD", key.stalls, againAtMs, stalled[at])
  found[#found + 1] = { stalled[at], stalled[at + 1] == "0" and "unpublished" or "unstarted" }
end
return found
