#!lua flags=allow-oom
-- Extends workers' leases. One that lapsed is taken up again if no other attempt has started since.
local attempts = require("attempts")
local replaced = require("replaced")
local Tasks = require("tasks")

-- A receiver that has taken an attempt over may have a longer lease of its own.
local function decide(tasks, task, token, leaseUntilMs)
  if not task or task.token ~= token or not (task.inAttempt or task.blockedUntilMs > 0) then return "lost" end
  if task.blockedUntilMs > 0 then
    replaced.waitUntil(tasks, task, math.max(leaseUntilMs, tasks.shard.settings.opensAttempts and task.blockedUntilMs or 0))
  else
    attempts.prolong(tasks, task, math.max(leaseUntilMs, task.isOpenAttempt and attempts.leaseOf(tasks, task) or 0))
  end
  return "held"
end

return function(shard, input)
  local tasks, replies, leaseUntilMs = Tasks.open(shard), {}, shard.nowMs + input.leaseMs
  tasks:fetch(input.leases)
  for index, lease in ipairs(input.leases) do replies[index] = decide(tasks, tasks:get(lease.id), lease.token, leaseUntilMs) end
  tasks:commit()
  return replies
end
