-- What a task does with the news of its watches.
local constants = require("constants")
local ending = require("ending")

local waiter = {}

-- In place of `tasks:save`, for a scheduled task whose `after` has changed.
function waiter.save(tasks, task)
  if task.after.failed > 0 and not task.after.always then ending.endWaiting(tasks, task, "dependency") else tasks:save(task) end
end

-- Its watches were made before it was stored, and give up on it after `untilMs`. So it may not be stored later than that.
function waiter.isTooLate(shard, waiting) return shard.nowMs > waiting.untilMs end

function waiter.begin(tasks, task, waiting)
  tasks.hasDeadLetterTopic = waiting.deadLetterTopic
  task.after, waiting.deadLetterTopic, waiting.untilMs = waiting, nil, nil
  waiter.save(tasks, task)
end

-- One that has ended still notes failures, since it may be redriven.
function waiter.hear(tasks, task, news)
  local after = task.after
  after.pending[news.watchId], after.failed, after.endedAtMs = nil, after.failed + news.failed, math.max(after.endedAtMs, news.endedAtMs)
  if news.isCycle then after.always = nil end
  if news.failedId and #(after.failedIds or "") < constants.AFTER_IDS then
    after.failedIds = after.failedIds or {}
    table.insert(after.failedIds, news.failedId)
  end
  if task.state == "scheduled" then waiter.save(tasks, task) else tasks:annotate(task) end
end

return waiter
