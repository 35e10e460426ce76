#!lua
-- Changes a group's own settings and its endpoint, if they still have the `stamp` that the caller read, or its pause.
local endpoints = require("endpoints")
local groups = require("groups")
local groupState = require("group-state")
local health = require("health")
local shards = require("shard")
local sorted = require("sorted")
local Tasks = require("tasks")

local function hasWork(shard, group)
  return group.unfinished > 0 or #sorted.between(shard.key.schedule_index, "[\0" .. group.name .. "\31", "(\0" .. group.name .. "\32", 1) > 0
end

-- The old URL's failures say nothing of the new one. So the first task waits for no retry, and in no line of the old host's.
local function beginAnew(tasks, group)
  local id = group.next or tasks:firstInLine("group", group.name, 1)[1]
  local first = id and tasks:get(id)
  health.clear(group)
  if not first then return end
  local isRetry = first.attemptsEnded > 0 and not first.isSnoozed
  if isRetry then first.dueAtMs = math.max(first.runAtMs, math.min(first.dueAtMs, tasks.shard.nowMs)) end
  tasks:save(first)
end

local function setEndpoint(shard, name, stored)
  if stored == "" then redis.call("HDEL", shard.key.endpoints, name) else redis.call("HSET", shard.key.endpoints, name, stored) end
  shard.endpoints[name] = stored ~= "" and stored
  if not shard.uses.endpoints then require("logs").complete(shard) end
  shards.noteUse(shard, "endpoints")
end

return function(shard, input)
  local refusal = shards.refusal(shard, input.queueVersion, true)
  if refusal then return refusal end
  local tasks = Tasks.open(shard)
  local group = groups.open(tasks, input.group)
  if input.stamp and input.stamp ~= groupState.stampOf(group, endpoints.of(shard, group.name)) then return "stale-group" end
  if input.losesTarget and hasWork(shard, group) then return "has-work" end

  local hadHours, wasOwn = group.hours, group.own
  group.own, group.isUnsettled = input.own or group.own, true
  if input.isPaused == false then health.clear(group) end
  if input.isPaused ~= nil then group.pause = input.isPaused and "paused" or nil end
  groupState.applySettings(shard, group)
  if input.endpoint then setEndpoint(shard, group.name, input.endpoint) end
  if input.hasNewUrl then beginAnew(tasks, group) end
  if group.hours then shards.noteUse(shard, "hours") end
  if (group.hours or hadHours) and group.own ~= wasOwn and group.unfinished > 0 then require("openings").review(shard, "all") end
  tasks:commit()
  return "changed"
end
