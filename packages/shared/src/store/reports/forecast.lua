#!lua flags=no-writes
-- Counts a shard's waiting tasks and next occurrences in each step from `from` up to, but not including, `to`.
-- keys: due claimed parked lined_up upcoming
local key = require("keys")

local input = cjson.decode(ARGV[2])
local counts = {}
for _, set in ipairs({ key.due, key.claimed, key.parked, key.lined_up, key.upcoming }) do
  local left = redis.call("ZCOUNT", set, input.from, input.to - 1)
  local step = 0
  while left > 0 do
    local atMs = input.from + step * input.step
    local count = redis.call("ZCOUNT", set, atMs, math.min(atMs + input.step, input.to) - 1)
    step, left = step + 1, left - count
    counts[step] = (counts[step] or 0) + count
  end
end
return counts
