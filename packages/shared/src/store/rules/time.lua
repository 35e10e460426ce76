-- Never early. A caller with `aheadMs` may begin that much sooner, and holds the request until the task is due.
local time = {}

function time.ask(tasks, task, request)
  if task.dueAtMs > tasks.shard.nowMs + (request.aheadMs or 0) then return "time", "time", task.dueAtMs end
end

function time.passes(shard, request) return nil, shard.nowMs + (request.aheadMs or 0) end

return time
