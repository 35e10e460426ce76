#!lua flags=allow-oom
-- Reads a stretch of a group's log for each of `input.states`, after the place `input.after` if there is one.
-- While the log lacks tasks that had finished before it was begun, it adds some of those instead, and answers false.
local log = require("log")
local logs = require("logs")
local sorted = require("sorted")

return function(shard, input)
  if not logs.complete(shard) then return false end
  local pages = {}
  for index, state in ipairs(input.states) do
    local prefix = log.prefixOf(state, input.group)
    local from, to = input.after or input.to and log.placeAt(input.to) or "", log.placeAt(math.max(1, input.from or 1) - 1)
    pages[index] = sorted.between(shard.key.log, "(" .. prefix .. from, "(" .. prefix .. to, input.count)
    for at, entry in ipairs(pages[index]) do pages[index][at] = string.sub(entry, #prefix + 1) end
  end
  return { idAt = log.ID_AT, raw = pages }
end
