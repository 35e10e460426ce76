-- A task that took the place of one in an attempt waits until that attempt reports, or its lease lapses.
local record = require("record")

local replaced = {}

function replaced.ask(tasks, task)
  if task.blockedUntilMs > tasks.shard.nowMs then return "time", "replaced", task.blockedUntilMs end
end

function replaced.passes() end

-- The token goes along even when the lease has lapsed, and the time is at least 1, so that a late heartbeat can still
-- hold the new task back.
function replaced.inherit(task, old, leaseUntilMs)
  task.token, task.blockedUntilMs = old.token, math.max(leaseUntilMs or 0, old.blockedUntilMs, 1)
end

-- The replaced attempt goes on until then. 0 says that it is over.
function replaced.waitUntil(tasks, task, leaseUntilMs)
  task.token, task.blockedUntilMs = leaseUntilMs > 0 and task.token or record.NO_TOKEN, leaseUntilMs
  tasks:save(task)
end

return replaced
