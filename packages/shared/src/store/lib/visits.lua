-- When the poller must next visit each queue of this partition. The sorted set is stored as `heads`.
-- keys: heads
local clock = require("clock")
local key = require("keys")

-- The poller looks once a second anyway.
local WAKE_WITHIN_MS = 1500

-- A visit comes this long before a task is due.
local visits = { LEAD_MS = 300 }

-- Asks for a visit no later than `atMs`.
function visits.request(queue, atMs)
  if redis.call("ZADD", key.heads, "LT", "CH", atMs, queue) == 1 and atMs < clock.nowMs + WAKE_WITHIN_MS then
    redis.call("PUBLISH", key.heads, string.format("%.0f %s", atMs, queue))
  end
end

-- In place of any earlier request. Infinity is never.
function visits.set(queue, atMs)
  if atMs < math.huge then redis.call("ZADD", key.heads, atMs, queue) else redis.call("ZREM", key.heads, queue) end
end

return visits
