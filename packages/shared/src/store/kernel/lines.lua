-- All lines of a shard are in one set that sorts by bytes. An entry is its line's name, the task's place, and its id.
-- A line costs nothing while it waits: no poller looks at it.
local constants = require("constants")
local record = require("record")
local sorted = require("sorted")

local PLACE, TIME_DIGITS, PLACE_LENGTH = "%d%015.0f%013.0f", 15, 29

local lines = {}

local function nameOf(waitsOn, line) return constants.LINES[waitsOn].mark .. line end

-- A group's order is by due time. In any other line, a task counts from when it was free to start.
function lines.timeOf(task) return task.waitsOn == "group" and task.dueAtMs or record.startAtMs(task) end

-- A task that has started comes first, and one that waits for the attempt that it replaced comes last. The rest are by
-- time, and then by arrival. Places compare as text.
function lines.placeOf(task, atMs)
  return string.format(PLACE, task.staysFirst and 0 or task.takesSlot and 2 or 1, atMs, task.arrival or 0)
end

-- A group's line has the name with which its tasks' ids begin, so its entries leave that out.
function lines.entryOf(task)
  local id = task.waitsOn == "group" and string.sub(task.id, #task.line + 2) or task.id
  return nameOf(task.waitsOn, task.line) .. "\31" .. lines.placeOf(task, lines.timeOf(task)) .. id
end

-- Answers an entry's id, its time and its line.
function lines.read(entry, waitsOn)
  local line, placeAt = string.match(entry, "^([^\31]*)\31()", #constants.LINES[waitsOn].mark + 1)
  local id = string.sub(entry, placeAt + PLACE_LENGTH)
  return waitsOn == "group" and line .. "\31" .. id or id, tonumber(string.sub(entry, placeAt + 1, placeAt + TIME_DIGITS)), line
end

function lines.entries(shard, waitsOn, line, count, afterEntry)
  local name = nameOf(waitsOn, line)
  return sorted.between(shard.key.lines, "(" .. (afterEntry or name .. "\31"), "(" .. name .. "\32", count)
end

-- The first entry of the line that follows this one, or with none of the first line of that kind.
function lines.firstAfter(shard, waitsOn, line)
  local from = line and nameOf(waitsOn, line) .. "\32" or nameOf(waitsOn, "")
  return sorted.between(shard.key.lines, "[" .. from, "(" .. nameOf(waitsOn, "\127"), 1)[1]
end

return lines
