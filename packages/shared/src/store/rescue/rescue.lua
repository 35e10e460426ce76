#!lua flags=allow-oom
-- Answers refs to the claims of a stalled shard: those that are due, or with `isUnpublished` all. Whoever else has
-- refs to them may still start them first.
local clock = require("clock")
local hosts = require("hosts")
local key = require("keys")
local layout = require("layout")
local shard = require("shard")
local stalls = require("stalls")

local nowMs, isUnpublished = clock.nowMs, shard.input.isUnpublished

local oldestMs = stalls.oldestMs()
stalls.expect(oldestMs)
if not oldestMs or not (isUnpublished or oldestMs + layout.STALL_MS <= nowMs) then return "" end
return hosts.refs(redis.call("ZRANGE", key.claimed, "-inf", isUnpublished and "+inf" or nowMs, "BYSCORE", "WITHSCORES"))
