#!lua flags=allow-oom
-- Adds to queues' runs of failed attempts. The arguments are the time, and then for each queue its name, a count and its last failure.
-- A run is its count, its first and last time, and that last failure.
-- keys: failures
local key = require("keys")

local MOST_QUEUES, KEEP_S = 200, 2 * 3600
local nowMs = ARGV[1]

for at = 2, #ARGV, 3 do
  local queue = ARGV[at]
  local count, sinceMs = string.match(redis.call("HGET", key.failures, queue) or "", "^(%d+) (%d+)")
  if count or redis.call("HLEN", key.failures) < MOST_QUEUES then
    redis.call("HSET", key.failures, queue, table.concat({ (count or 0) + ARGV[at + 1], sinceMs or nowMs, nowMs, ARGV[at + 2] }, " "))
  end
end
return redis.call("EXPIRE", key.failures, KEEP_S)
