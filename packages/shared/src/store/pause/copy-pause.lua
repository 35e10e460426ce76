#!lua flags=allow-oom
-- Gives a partition the pause of everything, or ends it there. The highest version wins.
-- keys: held heads parking pause_version windows
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local input = shard.input
local version = math.max(input.version, tonumber(redis.call("GET", key.pause_version)) or 0)
redis.call("SET", key.pause_version, string.format("%.0f", version))
if version > input.version then return "older" end
if input.isPaused then
  redis.call("HSET", shard.settingsKey, shard.ALL_QUEUES, "paused")
  return "paused"
end

redis.call("HDEL", shard.settingsKey, shard.ALL_QUEUES)
-- Each of these has one entry for a queue at most. The poller hears of one visit, and then reads all.
local first = redis.call("ZRANGE", key.held, 0, 0)[1]
if first then
  visits.request(first, clock.nowMs)
  redis.call("ZUNIONSTORE", key.heads, 2, key.heads, key.held, "AGGREGATE", "MIN")
  redis.call("UNLINK", key.held)
end
-- After a short pause, claims may still stand whose refs the workers have dropped.
local claiming = redis.call("HGETALL", key.windows)
for at = 1, #claiming, 2 do
  local window = cjson.decode(claiming[at + 1])
  window.released, window.lapseAtMs = true, clock.nowMs
  redis.call("HSET", key.windows, claiming[at], cjson.encode(window))
  visits.request(claiming[at], clock.nowMs)
end
for _, queue in ipairs(redis.call("HKEYS", key.parking)) do visits.request(queue .. ":parked", clock.nowMs) end
return "resumed"
