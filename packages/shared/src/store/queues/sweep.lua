#!lua flags=allow-oom
-- Clears, a step at a time, what a deleted queue left in a partition.
-- keys: records tags group_ids parent_records
local clock = require("clock")
local groupIds = require("group-ids")
local key = require("keys")
local record = require("record")
local shard = require("shard")
local visits = require("visits")

local nowMs, input, settings = clock.nowMs, shard.input, shard.settings

-- Far longer than any process keeps a queue's document.
local KEEP_COPY_MS = 10 * 60 * 1000

if redis.call("EXISTS", key.tags, key.group_ids) == 0 then redis.call("UNLINK", key.records) end
local fields = redis.call("HRANDFIELD", key.records, input.limit)
for _, id in ipairs(fields) do
  local tags = string.byte(id) ~= 0 and record.tagsOf(record.decode(id, redis.call("HGET", key.records, id)).content) or ""
  if tags ~= "" then
    -- A new queue of the same name may have a task with the same id and tag.
    local live, inUse = redis.call("HGET", key.parent_records, id), {}
    for _, entry in ipairs(record.tagEntries(shard.parentQueue, id, record.tagsOf(live and record.decode(id, live).content))) do inUse[entry] = true end
    for _, entry in ipairs(record.tagEntries(shard.parentQueue, id, tags)) do
      if not inUse[entry] then redis.call("ZREM", key.tags, entry) end
    end
  end
  if string.find(id, "^%Z+\31") and redis.call("HEXISTS", key.parent_records, id) == 0 then groupIds.remove(shard.parentQueue, id) end
end
if #fields > 0 then
  redis.call("HDEL", key.records, unpack(fields))
  -- Behind whatever else is due in this partition.
  visits.set(shard.queue, nowMs + 10)
  return "swept-some"
end

local version = tonumber(string.match(shard.queue, "%d+$"))
if nowMs < version + KEEP_COPY_MS then
  visits.set(shard.queue, version + KEEP_COPY_MS)
else
  if settings.version == version then redis.call("HDEL", key.queue_settings, shard.parentQueue) end
  visits.set(shard.queue, math.huge)
end
return "swept-all"
