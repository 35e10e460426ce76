#!lua flags=no-writes
-- Finds the partition's grouped tasks that have one of `input.ids`, in one queue or in any. It answers two sorted
-- pages of "id NUL queue NUL group": those that were first to use their id, and the others from `input.after` on.
-- keys: group_ids tags
local groupIds = require("group-ids")
local key = require("keys")

local input = cjson.decode(ARGV[2])
local inQueue = ARGV[1] ~= "" and ARGV[1] .. "\0" or ""

local function othersFrom(from, to, count) return redis.call("ZRANGE", key.tags, from, to, "BYLEX", "LIMIT", 0, count) end

local hasOthers = #othersFrom("[" .. groupIds.TAG, "(\32", 1) > 0
local firsts, others = {}, {}
for index, place in ipairs(redis.call("HMGET", key.group_ids, unpack(input.ids))) do
  local id = input.ids[index]
  if place and #firsts < input.count and string.sub(place, 1, #inQueue) == inQueue then firsts[#firsts + 1] = id .. "\0" .. place end
  if hasOthers and #others < input.count then
    local prefix = id .. "\0" .. inQueue
    local from = input.after and string.sub(input.after, 1, #prefix) == prefix and input.after or prefix
    for _, entry in ipairs(othersFrom("(" .. groupIds.TAG .. from, "(" .. groupIds.TAG .. prefix .. "\255", input.count - #others)) do
      others[#others + 1] = string.sub(entry, 2)
    end
  end
end
return { firsts, others }
