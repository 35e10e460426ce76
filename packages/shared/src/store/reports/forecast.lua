#!lua flags=no-writes
-- Counts a shard's waiting tasks and next occurrences in each step from `from` up to, but not including, `to`.
-- keys: due claimed parked lined_up upcoming
local key = require("keys")
local server = require("server")

local input = cjson.decode(ARGV[2])
local counts = {}
for index = 1, math.ceil((input.to - input.from) / input.step) do counts[index] = 0 end
for _, set in ipairs({ key.due, key.claimed, key.parked, key.lined_up, key.upcoming }) do
  server.countSteps(set, input.from, input.to, input.step, counts)
end
return counts
