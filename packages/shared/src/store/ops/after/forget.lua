#!lua flags=allow-oom
-- Takes waiters out of their watches, once they have been told or no longer wait. One that `staysOn` has heard of a failure,
-- and is still to hear of the rest. A watch goes with its last waiter.
local watches = require("watches")

return function(shard, waiters)
  local index, touched = shard.key.watch_index, {}
  for _, one in ipairs(waiters) do
    local section = watches.sectionOf("w", one.watchId)
    local wasThere = redis.call("ZREM", index, section .. "f" .. one.waiter, section .. "a" .. one.waiter) > 0
    if wasThere and one.staysOn then redis.call("ZADD", index, "0", section .. "a" .. one.waiter) end
    touched[one.watchId] = touched[one.watchId] or wasThere
  end
  for id, hasLostSome in pairs(touched) do
    if hasLostSome and not watches.entries(shard, "w", id, 1)[1] then watches.remove(shard, id, watches.read(shard, id)) end
  end
end
