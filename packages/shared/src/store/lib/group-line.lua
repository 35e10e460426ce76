-- The lines of a shard's groups, in one set that sorts by bytes. An entry is the group, the task's place and its id.
-- A task that has started comes first, and one that waits for the attempt that it replaced comes last. The rest are by
-- due time, and then by their turn.
-- keys: group_lines
local key = require("keys")

local PLACE = "%d%015.0f%013.0f"
local PLACE_LENGTH = 29

local groupLine = {}

function groupLine.entryOf(task)
  local group, id = string.match(task.id, "^(.-\31)(.*)")
  return group .. string.format(PLACE, task.staysFirst and 0 or task.takesSlot and 2 or 1, task.dueAtMs, task.turn) .. id
end

function groupLine.idOf(entry)
  local group, placeAt = string.match(entry, "^(.-\31)()")
  return group .. string.sub(entry, placeAt + PLACE_LENGTH)
end

function groupLine.add(entry) redis.call("ZADD", key.group_lines, "0", entry) end

function groupLine.remove(entry) redis.call("ZREM", key.group_lines, entry) end

function groupLine.entries(name, count, after)
  return redis.call("ZRANGE", key.group_lines, "(" .. (after or name .. "\31"), "(" .. name .. "\32", "BYLEX", "LIMIT", "0", count)
end

-- The ids at the front.
function groupLine.first(name, count)
  local ids = groupLine.entries(name, count)
  for index, entry in ipairs(ids) do ids[index] = groupLine.idOf(entry) end
  return ids
end

return groupLine
