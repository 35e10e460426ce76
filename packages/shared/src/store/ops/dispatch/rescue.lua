#!lua flags=allow-oom
-- Answers refs to the claims of a stalled shard: those that are due, or with `isUnpublished` all. Whoever else has
-- refs to them may still start them first.
local claims = require("claims")
local constants = require("constants")
local refs = require("refs")
local sorted = require("sorted")
local timers = require("timers")

return function(shard, input)
  local oldestMs = sorted.firstScore(shard.key.claimed)
  timers.set(shard, "stall", claims.stallAtMs(shard, oldestMs))
  local isStalled = input.isUnpublished or oldestMs + constants.STALL_MS <= shard.nowMs
  local toMs = input.isUnpublished and "+inf" or shard.nowMs
  local entries = isStalled and redis.call("ZRANGE", shard.key.claimed, "-inf", toMs, "BYSCORE", "WITHSCORES")
  return { refs = refs.toAll(shard, entries or {}), hasLines = redis.call("EXISTS", shard.key.parked) == 1 }
end
