#!lua flags=allow-oom
-- Answers refs to the claims of a stalled shard: those that are due, or with `isUnpublished` all. Whoever else has
-- refs to them may still start them first. It also answers whether the shard has lines.
local clock = require("clock")
local hosts = require("hosts")
local key = require("keys")
local layout = require("layout")
local shard = require("shard")
local stalls = require("stalls")

local nowMs, isUnpublished = clock.nowMs, shard.input.isUnpublished

local oldestMs = stalls.oldestMs()
stalls.expect(oldestMs)
local isStalled = oldestMs and (isUnpublished or oldestMs + layout.STALL_MS <= nowMs)
local claims = isStalled and redis.call("ZRANGE", key.claimed, "-inf", isUnpublished and "+inf" or nowMs, "BYSCORE", "WITHSCORES")
return { claims and hosts.refs(claims) or "", shard.hasLines() }
