#!lua flags=allow-oom
-- Answers refs to the claims of a stalled shard: those that are due, or with `isUnpublished` all. Whoever else has
-- refs to them may still start them first.
local claims = require("claims")
local constants = require("constants")
local priorities = require("priorities")
local refs = require("refs")
local timers = require("timers")

return function(shard, input)
  local oldestMs = priorities.firstScore(shard, "claimed")
  timers.set(shard, "stall", claims.stallAtMs(shard, oldestMs))
  local isStalled = input.isUnpublished or oldestMs + constants.STALL_MS <= shard.nowMs
  local toMs = input.isUnpublished and "+inf" or shard.nowMs
  local found = {}
  for _, priority in ipairs(isStalled and priorities.inUse(shard) or {}) do
    local entries = redis.call("ZRANGE", priorities.key(shard, "claimed", priority), "-inf", toMs, "BYSCORE", "WITHSCORES")
    if #entries > 0 then found[#found + 1] = refs.toAll(shard, entries, priority) end
  end
  return { refs = table.concat(found, "\n"), hasLines = redis.call("EXISTS", shard.key.parked) == 1 }
end
