#!lua flags=allow-oom
-- Gives a partition what its scripts must know of a queue's settings. The highest version wins.
-- keys: records paused groups barrier
local clock = require("clock")
local groupState = require("group-state")
local key = require("keys")
local lines = require("lines")
local shard = require("shard")
local visits = require("visits")

local nowMs, input, settings = clock.nowMs, shard.input, shard.settings

redis.call("SET", key.barrier, nowMs)
if settings.version >= input.version then return "older" end
redis.call("HSET", key.queue_settings, shard.queue, ARGV[2])
redis.call(input.paused and "SADD" or "SREM", key.paused, shard.queue)
if input.paused or input.pull then require("windows").unclaimAll() end
-- The next visit may rest on the old settings.
if redis.call("EXISTS", key.records) == 1 then visits.request(shard.queue, nowMs) end
lines.remindWithin(0)
if input.pull or settings.pull then require("pull").announceAnew(input.pull) end
-- So may each group's choice of a next task: see tend-groups.lua.
if cjson.encode(input.perGroup or false) ~= cjson.encode(settings.perGroup or false) and redis.call("EXISTS", key.groups) == 1 then
  redis.call("HSET", key.groups, "", "0")
  visits.request(groupState.VISITS, nowMs)
end
return "copied"
