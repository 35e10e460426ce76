-- In a queue that bundles, a group's next task leads a request, and those behind it ride along: see riders.lua. It waits until
-- that is full, or for the queue's `wait`. Tasks with no group wait for nothing, and workers bundle them as they meet.
local bundle = {}

function bundle.ask(tasks, task, request)
  if not (tasks.shard.settings.bundle and task.arrival) or request.rides then return end
  -- Only `start` brings riders along.
  if request.slotFor then return "stay" end
  local leavesAtMs = require("bundles").leavesAtMs(tasks, task)
  if leavesAtMs > tasks.shard.nowMs then return "time", "bundle", leavesAtMs end
end

function bundle.passes() end

function bundle.noteBegin(tasks, task, request)
  if task.waitsOn == "bundle" or request.rides then task.freeFromMs = math.min(task.waitsUntilMs or math.huge, tasks.shard.nowMs) end
  task.rides, task.lentPriority = request.rides, nil
end

function bundle.commit(tasks)
  if tasks.ofRules.group then require("bundles").review(tasks) end
end

return bundle
