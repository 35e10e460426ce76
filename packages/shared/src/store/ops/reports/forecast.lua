#!lua flags=no-writes
-- Counts a shard's waiting tasks and next occurrences in each step from `from` up to, but not including, `to`.
local priorities = require("priorities")
local server = require("server")

return function(shard, input)
  local counts = {}
  for index = 1, math.ceil((input.to - input.from) / input.step) do counts[index] = 0 end
  for _, set in ipairs(priorities.waitingSets(shard, true)) do server.countSteps(shard.key[set], input.from, input.to, input.step, counts) end
  server.countSteps(shard.key.upcoming, input.from, input.to, input.step, counts)
  return counts
end
