-- A shard's schedules, by their next times.
-- keys: upcoming
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local upcoming = {}

-- Sets the moment at which the poller must next look at them.
function upcoming.planVisit()
  local name = shard.queue .. ":schedules"
  local nextMs = tonumber(redis.call("ZRANGE", key.upcoming, 0, 0, "WITHSCORES")[2]) or math.huge
  -- A backlog takes its turn behind whatever else is due in this partition.
  local atMs = math.max(nextMs, clock.nowMs)
  if atMs < math.huge then visits.request(name, atMs) end
  visits.set(name, atMs)
end

return upcoming
