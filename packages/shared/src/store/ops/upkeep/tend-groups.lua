#!lua flags=allow-oom
-- Serves the timers of a shard's groups. With `regroup`, as after a change of `perGroup` or of the clock, it begins to go
-- through all groups, a step at a time. The field "" holds how far it has got.
local groups = require("groups")
local groupState = require("group-state")
local sorted = require("sorted")
local Tasks = require("tasks")
local timers = require("timers")

local function serve(tasks, name, tidyInMs)
  if not string.find(name, "\31", 1, true) then groups.open(tasks, name).isUnsettled = true; return end
  if tidyInMs then return groupState.wakeAt(tasks.shard, name, tasks.shard.nowMs + tidyInMs) end
  -- Saving it frees the slot of the attempt that it replaced, if that one's lease has lapsed.
  local task = tasks:get(name)
  if task and task.takesSlot and task.state ~= "running" then tasks:save(task) end
end

return function(shard, input)
  local key, tasks = shard.key, Tasks.open(shard)
  local names = sorted.upTo(key.group_timers, shard.nowMs, input.step)
  if #names > 0 then redis.call("ZREM", key.group_timers, unpack(names)) end
  for _, name in ipairs(names) do serve(tasks, name, input.tidyInMs) end

  if input.regroup then timers.set(shard, "regroup", math.huge) end
  local cursor = input.regroup and "0" or redis.call("HGET", key.groups, "")
  if cursor then
    local scanned = redis.call("HSCAN", key.groups, cursor, "COUNT", input.step)
    for at = 1, #scanned[2], 2 do
      if scanned[2][at] ~= "" then serve(tasks, scanned[2][at]) end
    end
    cursor = scanned[1] ~= "0" and scanned[1]
    if cursor then redis.call("HSET", key.groups, "", cursor) else redis.call("HDEL", key.groups, "") end
  end

  tasks:commit()
  -- What is left goes behind whatever else is due in this partition.
  timers.set(shard, "groups", math.max(cursor and 0 or sorted.firstScore(key.group_timers), shard.nowMs + 1))
  return #groups.opened(tasks)
end
