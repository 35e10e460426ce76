-- Each priority has its own `due`, its own `claimed` and its own window, so that no backlog hides a more urgent task.
-- Those of the default have the plain names, and a shard that has known no other looks at no more.
local constants = require("constants")
local sorted = require("sorted")

local DEFAULT = constants.DEFAULT_PRIORITY
local ONLY_DEFAULT = { DEFAULT }

local priorities = {}

function priorities.of(task) return task.lentPriority or task.priority or DEFAULT end

-- The most urgent first.
function priorities.inUse(shard) return shard.uses.priority and constants.PRIORITIES or ONLY_DEFAULT end

function priorities.name(name, priority) return priority == DEFAULT and name or name .. "_" .. priority end

-- Takes such a name apart again.
function priorities.read(name)
  local priority = string.byte(name, -2) == string.byte("_") and tonumber(string.sub(name, -1))
  return priority and string.sub(name, 1, -3) or name, priority or DEFAULT
end

function priorities.key(shard, name, priority) return shard.key[priorities.name(name, priority)] end

-- Of `due` or `claimed`, whatever the priority.
function priorities.firstScore(shard, name)
  local firstMs = math.huge
  for _, priority in ipairs(priorities.inUse(shard)) do firstMs = math.min(firstMs, sorted.firstScore(priorities.key(shard, name, priority))) end
  return firstMs
end

-- The names of the sets that hold tasks in no line. With `withLines`, every scheduled task is in one of them.
function priorities.waitingSets(shard, withLines)
  local names = {}
  for _, priority in ipairs(priorities.inUse(shard)) do
    names[#names + 1], names[#names + 2] = priorities.name("due", priority), priorities.name("claimed", priority)
  end
  for _, kind in pairs(withLines and constants.LINES or {}) do names[#names + 1] = kind.list end
  return names
end

return priorities
