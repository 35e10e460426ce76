-- No attempt starts outside a task's hours. Each change to a task works out its `opensAtMs`, and it then waits in the line
-- of that moment, until tend-hours.lua wakes it. One in its group's line waits there first.
local openings = require("openings")

local hours = {}

function hours.ask(tasks, task)
  if not openings.of(tasks, task, true) then return end
  -- They have closed on it, and so perhaps on a backlog behind it.
  if (task.opensAtMs or 0) <= tasks.shard.nowMs then openings.review(tasks.shard, "overdue") end
  return "anew"
end

function hours.passes(shard) return shard.settings.hours and math.huge end

function hours.noteChange(tasks, task)
  if not task then return end
  local opensAtMs = task.state == "scheduled" and openings.of(tasks, task) or nil
  if task.opensAtMs and not opensAtMs then task.freeFromMs = math.min(task.opensAtMs, tasks.shard.nowMs) end
  -- Where its group keeps no order, it takes the place of its opening, and holds up no other.
  task.opensAtMs, task.stepsAside = opensAtMs, opensAtMs and task.isInLooseGroup
end

function hours.commit(tasks)
  for _, id in ipairs(tasks.changedIds) do
    local task = tasks.byId[id]
    if task and task.opensAtMs and not task.line then openings.lineUp(tasks, task) end
  end
end

return hours
