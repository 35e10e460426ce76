-- No attempt starts after a task's expiry. The task ends when it would otherwise have started.
local record = require("record")
local timers = require("timers")

local expiry = {}

function expiry.ask(tasks, task)
  local atMs = record.expiresAtMs(task, tasks.shard.settings)
  if atMs < tasks.shard.nowMs or atMs < task.dueAtMs then return "end", "expired" end
end

function expiry.passes(shard) return shard.settings.expiresAfterMs and shard.nowMs - shard.settings.expiresAfterMs end

-- On a whole second, so that a backlog expires in batches.
function expiry.timerMs(atMs) return math.floor(atMs / 1000) * 1000 + 1000 end

-- Nobody may come for a pull queue's tasks, so the poller looks for those that have expired: see expire.lua.
function expiry.commit(tasks)
  if not tasks.shard.settings.pull then return end
  local firstMs = math.huge
  for _, id in ipairs(tasks.changedIds) do
    local task = tasks.byId[id]
    if task and task.state == "scheduled" and not task.line then firstMs = math.min(firstMs, record.expiresAtMs(task, tasks.shard.settings)) end
  end
  timers.request(tasks.shard, "expiry", expiry.timerMs(firstMs))
end

return expiry
