#!lua flags=allow-oom
-- Answers the time, and the id, head and size of each due schedule, oldest first.
local occurrences = require("occurrences")
local sorted = require("sorted")

return function(shard, input)
  local ids, due = sorted.upTo(shard.key.upcoming, shard.nowMs, input.limit), {}
  if #ids == 0 then occurrences.setTimer(shard) end
  for index, record in ipairs(#ids > 0 and redis.call("HMGET", shard.key.schedules, unpack(ids)) or ids) do
    due[index] = { ids[index], string.sub(record, 1, string.find(record, "\n", 1, true)), #record }
  end
  return { nowMs = shard.nowMs, raw = due }
end
