-- Of a group's waiting tasks only one, its next, is in `due`, and only while the group's limits leave it room. The others
-- wait in the group's line. groups.lua keeps that true, and is loaded only once a grouped task turns up.
-- A grouped task, and no other, has an `arrival`: its number in the order of coming.
local group = {}

function group.ask(tasks, task, request)
  if not task.arrival or request.rides then return end
  local itsGroup = require("groups").checked(tasks, task)
  if itsGroup.next ~= task.id then return "line", "group", itsGroup.name end
  -- It does not start ahead, since an earlier task may yet join its group.
  local atMs = math.max(task.dueAtMs, task.letGoAtMs or 0)
  if atMs > tasks.shard.nowMs then return "time", "group", atMs end
end

function group.passes() end

function group.noteBegin(tasks, task, request)
  if task.arrival and not request.rides then require("groups").noteStart(tasks, task) end
end

function group.noteChange(tasks, task, old)
  local isGrouped = string.find((task or old).id, "\31", 1, true) and not tasks.shard.isSideQueue
  if isGrouped then require("groups").noteChange(tasks, task, old) end
end

function group.commit(tasks)
  if tasks.ofRules.group then require("groups").commit(tasks) end
end

return group
