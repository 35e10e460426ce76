#!lua flags=no-writes
-- Finds the partition's grouped tasks that have one of `input.ids`, in one queue or in any. It answers two sorted
-- pages of "id NUL queue NUL group": those that were first to use their id, and the others from `input.after` on.
local groupIds = require("group-ids")
local sorted = require("sorted")

return function(shard, input)
  local key, inQueue, firsts, others = shard.key, shard.queue ~= "" and shard.queue .. "\0" or "", {}, {}
  local hasOthers = #sorted.between(key.tags, "[" .. groupIds.TAG, "(\32", 1) > 0
  for index, place in ipairs(redis.call("HMGET", key.group_ids, unpack(input.ids))) do
    local id = input.ids[index]
    if place and #firsts < input.count and string.sub(place, 1, #inQueue) == inQueue then firsts[#firsts + 1] = id .. "\0" .. place end
    if hasOthers and #others < input.count then
      local prefix = id .. "\0" .. inQueue
      local from = input.after and string.sub(input.after, 1, #prefix) == prefix and input.after or prefix
      local found = sorted.between(key.tags, "(" .. groupIds.TAG .. from, "(" .. groupIds.TAG .. prefix .. "\255", input.count - #others)
      for _, entry in ipairs(found) do others[#others + 1] = string.sub(entry, 2) end
    end
  end
  return { raw = { firsts, others } }
end
