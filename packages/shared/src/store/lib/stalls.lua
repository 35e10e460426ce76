-- When each shard of this partition will count as stalled, unless its oldest claim starts first. Only a hint, since
-- rescue.lua looks for itself. A time of 0 says that the shard's refs never reached the ready queue.
-- keys: stalls claimed
local clock = require("clock")
local key = require("keys")
local layout = require("layout")
local shard = require("shard")

local stalls = {}

-- The due time of the oldest claim, or nil.
function stalls.oldestMs() return tonumber(redis.call("ZRANGE", key.claimed, 0, 0, "WITHSCORES")[2]) end

local function timeFor(dueAtMs) return math.max(dueAtMs, clock.nowMs) + layout.STALL_MS end

-- Gives the claims from this due time on their time to start. Nil says that there are none.
function stalls.expect(dueAtMs)
  if dueAtMs then redis.call("ZADD", key.stalls, timeFor(dueAtMs), shard.queue) else redis.call("ZREM", key.stalls, shard.queue) end
end

-- The same, for claims that join others.
function stalls.expectToo(dueAtMs) redis.call("ZADD", key.stalls, "LT", timeFor(dueAtMs), shard.queue) end

-- A backlog that drains from its front is not stalled. A claim that later ones overtake may be, so its time stands.
function stalls.noteStart(startedFromMs)
  if redis.call("ZSCORE", key.stalls, shard.queue) == "0" then return end
  local oldestMs = stalls.oldestMs()
  if not oldestMs or oldestMs >= math.min(startedFromMs, clock.nowMs) then stalls.expect(oldestMs) end
end

return stalls
