-- The log has a shard's finished tasks by state and group, newest first. A shard keeps one once it has an endpoint, or has
-- been asked for one: see page-log.lua.
local record = require("record")

local LATEST, DIGITS = 9999999999999, 13

local log = { ID_AT = 2 * DIGITS + 1 }

function log.prefixOf(state, group) return record.CODES[state] .. group .. "\31" end

-- What follows the prefix sorts as text.
function log.placeAt(finishedAtMs) return string.format("%013.0f", LATEST - finishedAtMs) end

-- Nil for a task that has no group, or has not finished.
function log.entryOf(task)
  if not task.arrival or task.finishedAtMs == 0 then return end
  local group, id = string.match(task.id, "^(.-)\31(.*)")
  return log.prefixOf(task.state, group) .. log.placeAt(task.finishedAtMs) .. log.placeAt(task.arrival) .. id
end

return log
