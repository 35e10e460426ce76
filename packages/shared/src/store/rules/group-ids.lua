-- Which queues and groups of this partition have a task with a given id. The first to use an id is in a hash, which
-- takes the least memory. Any others are in the index of tags, under a tag that no user can give.
local groupIds = { TAG = "\31" }

-- Answers the task's own id, and where it is.
local function partsOf(queue, fullId)
  local group, id = string.match(fullId, "^(.-)\31(.*)")
  return id, queue .. "\0" .. group
end

function groupIds.add(key, queue, fullId)
  local id, place = partsOf(queue, fullId)
  if redis.call("HSETNX", key.group_ids, id, place) == 1 or redis.call("HGET", key.group_ids, id) == place then return end
  redis.call("ZADD", key.tags, "0", groupIds.TAG .. id .. "\0" .. place)
end

function groupIds.remove(key, queue, fullId)
  local id, place = partsOf(queue, fullId)
  if redis.call("HGET", key.group_ids, id) == place then redis.call("HDEL", key.group_ids, id) end
  redis.call("ZREM", key.tags, groupIds.TAG .. id .. "\0" .. place)
end

return groupIds
