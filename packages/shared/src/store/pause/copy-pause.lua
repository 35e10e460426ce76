#!lua flags=allow-oom
-- Gives a partition the pause of everything, or ends it there. The highest version wins.
-- keys: held heads parking pause_version windows
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local ARGUMENTS_PER_CALL = 2000

local input = shard.input
local version = math.max(input.version, tonumber(redis.call("GET", key.pause_version)) or 0)
redis.call("SET", key.pause_version, string.format("%.0f", version))
if version > input.version then return "older" end
if input.isPaused then
  redis.call("HSET", key.queue_settings, shard.ALL_QUEUES, "paused")
  return "paused"
end

redis.call("HDEL", key.queue_settings, shard.ALL_QUEUES)
-- Each of these has one entry for a queue at most. The poller hears of one visit, and then reads all.
local held = redis.call("ZRANGE", key.held, 0, -1, "WITHSCORES")
if #held > 0 then visits.request(held[1], clock.nowMs) end
for at = 1, #held, 2 do held[at], held[at + 1] = held[at + 1], held[at] end
for from = 1, #held, ARGUMENTS_PER_CALL do
  redis.call("ZADD", key.heads, "LT", unpack(held, from, math.min(from + ARGUMENTS_PER_CALL - 1, #held)))
end
redis.call("UNLINK", key.held)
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
