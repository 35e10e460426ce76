#!lua flags=no-writes
-- Reads a stretch of a group's line, after `input.after` if there is one, and before it the group's next task. Each
-- comes as its entry and its id.
local groupState = require("group-state")
local lines = require("lines")
local record = require("record")

return function(shard, input)
  local entries, nextId = lines.entries(shard, "group", input.group, input.count, input.after), groupState.read(shard, input.group).next
  if nextId then
    local task = record.decode(nextId, redis.call("HGET", shard.key.records, nextId))
    task.waitsOn, task.line = "group", input.group
    table.insert(entries, 1, lines.entryOf(task))
  end
  for index, entry in ipairs(entries) do entries[index] = { member = entry, id = lines.read(entry, "group") } end
  return entries
end
