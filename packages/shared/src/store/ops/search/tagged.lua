local record = require("record")
local sorted = require("sorted")

local tagged = {}

-- The index may still have the tags of a deleted queue, so each task that it names must be asked.
function tagged.has(task, tag) return task and string.find("\n" .. record.tagsOf(task.content) .. "\n", "\n" .. tag .. "\n", 1, true) end

-- The ids of up to `count` of the shard's tasks that the index has under a tag, and where to go on if there may be more.
function tagged.ids(shard, tag, afterId, count)
  local prefix = tag .. "\0" .. shard.queue
  local ids = sorted.between(shard.key.tags, "(" .. prefix .. "\0" .. (afterId or ""), "(" .. prefix .. "\1", count)
  for index, entry in ipairs(ids) do ids[index] = string.sub(entry, #prefix + 2) end
  return ids, ids[count]
end

return tagged
