#!lua flags=allow-oom
-- Answers the time, and then the id, head and size of each due schedule, oldest first.
-- keys: schedules
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local upcoming = require("upcoming")

local nowMs, input = clock.nowMs, shard.input
local reply = { nowMs }
local ids = redis.call("ZRANGE", key.upcoming, "-inf", nowMs, "BYSCORE", "LIMIT", 0, input.limit)
if #ids == 0 then
  upcoming.planVisit()
  return reply
end
for index, record in ipairs(redis.call("HMGET", key.schedules, unpack(ids))) do
  reply[index + 1] = { ids[index], string.sub(record, 1, string.find(record, "\n", 1, true)), #record }
end
return reply
