#!lua
-- Changes a group's own settings, or its pause.
local groups = require("groups")
local groupState = require("group-state")
local shards = require("shard")
local Tasks = require("tasks")

return function(shard, input)
  local refusal = shards.refusal(shard, input.queueVersion, true)
  if refusal then return refusal end

  local tasks = Tasks.open(shard)
  local group = groups.open(tasks, input.group)
  local hadHours, wasOwn = group.hours, group.own
  group.own, group.isUnsettled = input.own or group.own, true
  if input.isPaused ~= nil then group.isPaused = input.isPaused end
  groupState.applySettings(shard, group)
  if group.hours then shards.noteUse(shard, "hours") end
  if (group.hours or hadHours) and group.own ~= wasOwn and group.unfinished > 0 then require("openings").review(shard, "all") end
  tasks:commit()
  return "changed"
end
