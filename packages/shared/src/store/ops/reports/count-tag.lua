#!lua flags=no-writes
-- Counts, by state, a stretch of the shard's tasks that have a tag.
local record = require("record")
local tagged = require("tagged")

return function(shard, input)
  local ids, afterId = tagged.ids(shard, input.tag, input.afterId, input.count)
  local counts = {}
  for index, bytes in ipairs(#ids > 0 and redis.call("HMGET", shard.key.records, unpack(ids)) or {}) do
    local task = bytes and record.decode(ids[index], bytes)
    if tagged.has(task, input.tag) then counts[task.state] = (counts[task.state] or 0) + 1 end
  end
  return { counts = counts, seen = #ids, afterId = afterId }
end
