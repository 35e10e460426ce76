#!lua flags=allow-oom
-- Turns a partition's lists of format 2 into timers. Its claims' refs are with workers that can no longer start them.
local timers = require("timers")

return function(slot)
  local key = slot.key
  local names = redis.call("ZRANGE", key.held, 0, -1)
  for _, queue in ipairs(redis.call("SMEMBERS", key.paused)) do names[#names + 1] = queue end
  for _, queue in ipairs(redis.call("HKEYS", key.windows)) do names[#names + 1] = timers.nameOf(queue, "republish") end
  timers.requestNow(slot, names)
  -- Until it is put right. With no such field it would count as lost.
  redis.call("HSETNX", key.queue_copies, "*", "0 paused")
  redis.call("UNLINK", key.held, key.paused, key.pause_version, key.unvisited)
end
