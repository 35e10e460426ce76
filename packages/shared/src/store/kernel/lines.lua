-- All lines of a shard are in one set that sorts by bytes. An entry is its line's name, the task's place, and its id.
-- A line costs nothing while it waits: no poller looks at it.
local constants = require("constants")
local priorities = require("priorities")
local record = require("record")
local sorted = require("sorted")

local PLACE, TIME_DIGITS, PLACE_LENGTH = "%d%015.0f%013.0f", 15, 29

local lines = {}

local function nameOf(waitsOn, line) return constants.LINES[waitsOn].mark .. line end

-- Its score in its line's list: when it would be free to start, but for its line.
function lines.timeOf(task) return math.max(task.waitsOn == "group" and task.dueAtMs or record.startAtMs(task), task.opensAtMs or 0) end

-- A task that has started comes first, and one that waits for the attempt that it replaced comes last. The rest are by
-- time, and then by arrival. Places compare as text.
function lines.placeInGroup(task)
  local rank = task.staysFirst and 0 or task.takesSlot and 2 or 1
  if task.stepsAside then return string.format(PLACE, rank, task.opensAtMs, task.dueAtMs) end
  return string.format(PLACE, rank, task.dueAtMs, task.arrival)
end

-- A group's line has the name with which its tasks' ids begin, so its entries leave that out. Any other is by priority and time.
function lines.entryOf(task)
  local name = nameOf(task.waitsOn, task.line) .. "\31"
  if task.waitsOn == "group" then return name .. lines.placeInGroup(task) .. string.sub(task.id, #task.line + 2) end
  return name .. string.format(PLACE, priorities.of(task), record.startAtMs(task), task.arrival or 0) .. task.id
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

-- The first entries of that kind's lines, as far as this one.
function lines.upTo(shard, waitsOn, line, count)
  return sorted.between(shard.key.lines, "[" .. nameOf(waitsOn, ""), "(" .. nameOf(waitsOn, line) .. "\32", count)
end

-- The first entry of the line that follows this one, or with none of the first line of that kind.
function lines.firstAfter(shard, waitsOn, line)
  local from = line and nameOf(waitsOn, line) .. "\32" or nameOf(waitsOn, "")
  return sorted.between(shard.key.lines, "[" .. from, "(" .. nameOf(waitsOn, "\127"), 1)[1]
end

return lines
