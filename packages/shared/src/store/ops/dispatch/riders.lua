-- Begins the tasks that go in one request with a group's next: those behind it in line that are due, and have its target.
-- They need no permit of their own, and do not count against the group's limits.
local attempts = require("attempts")
local constants = require("constants")
local groups = require("groups")
local record = require("record")

local riders = {}

-- A script that has begun this much leaves further leaders to the next, so that none is short of room for its riders.
function riders.isFull(tasks) return tasks.fetched > 2 * constants.SCRIPT_TASKS or tasks.bytes > constants.SCRIPT_BYTES / 8 end

-- Answers the id and record of each, in order.
function riders.begin(tasks, leader, request)
  local group, target, begun = groups.of(tasks, leader.id), record.targetOf(leader.content, 1), {}
  local riding = setmetatable({ rides = group.ordered and "in-order" or "freely", aheadMs = 0 }, { __index = request })
  local ids = tasks:firstInLine("group", group.name, tasks.shard.settings.bundle.max - 1, tasks.shard.nowMs)
  tasks:fetch(ids)
  for _, id in ipairs(ids) do
    local task = tasks:get(id)
    local started = record.targetOf(task.content, 1) == target and attempts.begin(tasks, id, riding)
    if started then begun[#begun + 1] = { id, started } elseif group.ordered and task.state == "scheduled" then break end
  end
  return begun
end

return riders
