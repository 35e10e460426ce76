#!lua flags=allow-oom
-- Clears, a step at a time, what a deleted queue left in a partition.
local constants = require("constants")
local groupIds = require("group-ids")
local record = require("record")
local keysOf = require("shard-keys")
local timers = require("timers")

-- Far longer than any process keeps a queue's document.
local KEEP_COPY_MS = 10 * 60 * 1000

local function tagEntriesIn(records, queue, id)
  local bytes = redis.call("HGET", records, id)
  return record.tagEntries(queue, id, record.tagsOf(bytes and record.decode(id, bytes).content))
end

-- A new queue of the same name may have a task with the same id and tag.
local function unindex(shard, id)
  local key, queue, inUse = shard.key, shard.parentQueue, {}
  local newRecords = keysOf(shard.prefix, queue).records
  for _, entry in ipairs(tagEntriesIn(newRecords, queue, id)) do inUse[entry] = true end
  for _, entry in ipairs(tagEntriesIn(key.records, queue, id)) do
    if not inUse[entry] then redis.call("ZREM", key.tags, entry) end
  end
  if string.find(id, "\31", 1, true) and redis.call("HEXISTS", newRecords, id) == 0 then groupIds.remove(key, queue, id) end
end

return function(shard)
  local key = shard.key
  if redis.call("EXISTS", key.tags, key.group_ids) == 0 then redis.call("UNLINK", key.records) end
  local fields = redis.call("HRANDFIELD", key.records, constants.SCRIPT_TASKS)
  for _, field in ipairs(fields) do
    if string.byte(field) ~= 0 then unindex(shard, field) end
  end
  if #fields > 0 then
    redis.call("HDEL", key.records, unpack(fields))
    -- Behind whatever else is due in this partition.
    return timers.set(shard, "tasks", shard.nowMs + 10)
  end

  local version = tonumber(string.match(shard.queue, "%d+$"))
  local isOver = shard.nowMs >= version + KEEP_COPY_MS
  if isOver and shard.settings.version == version then redis.call("HDEL", key.queue_copies, shard.parentQueue) end
  timers.set(shard, "tasks", isOver and math.huge or version + KEEP_COPY_MS)
end
