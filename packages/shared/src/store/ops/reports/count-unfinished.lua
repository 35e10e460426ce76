#!lua flags=no-writes
-- Counts the unfinished tasks and the schedules that some queues have in a partition.
local priorities = require("priorities")
local shards = require("shard")
local keysOf = require("shard-keys")

return function(partition, queues)
  local count = 0
  for _, queue in ipairs(queues) do
    local key = keysOf(partition.prefix, queue)
    if redis.call("EXISTS", key.records, key.schedules) > 0 then
      local shard = {}
      shards.open(shard, queue, 1)
      for _, set in ipairs(priorities.waitingSets(shard, true)) do count = count + redis.call("ZCARD", key[set]) end
      count = count + redis.call("ZCARD", key.running) + redis.call("ZLEXCOUNT", key.schedule_index, "[\0", "(\1")
    end
  end
  return count
end
