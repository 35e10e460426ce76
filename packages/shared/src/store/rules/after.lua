-- A task with `after` waits in a line until it has heard from each of its watches. Those are kept where its members are,
-- which may be in any shard: see watches.lua.
local watches = require("watches")

local after = {}

local function isWaiting(task) return task.after and task.state == "scheduled" and next(task.after.pending) end

-- One line for each group, by which a group's tasks are listed. It is not the group's own, and so holds up nothing there.
local function lineOf(task) return string.match(task.id, "^(.-)\31") or "" end

function after.ask(_, task)
  if isWaiting(task) then return "line", "tasks", lineOf(task) end
end

function after.passes() end

function after.noteChange(tasks, task, old)
  watches.noteChange(tasks, task, old)
  if not (task and task.after and task.state == "scheduled") then return end
  if isWaiting(task) then return tasks:waitInLine(task, "tasks", lineOf(task)) end
  -- `endedAtMs` is rounded down, and the whole delay must pass.
  local delayMs = task.after.delayMs and task.after.delayMs + 1 or 0
  task.dueAtMs = math.max(task.dueAtMs, task.after.endedAtMs + delayMs)
end

function after.commit(tasks)
  if tasks.ofRules.watches then watches.commit(tasks) end
end

return after
