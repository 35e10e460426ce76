-- What a task does with the news of its watches.
local constants = require("constants")
local ending = require("ending")

local waiter = {}

-- In place of `tasks:save`, for a scheduled task whose `after` has changed.
function waiter.save(tasks, task)
  if task.after.failedIds and not task.after.always then ending.endWaiting(tasks, task, "dependency") else tasks:save(task) end
end

-- Its watches were made before it was stored, and give up on it after `untilMs`. So it may not be stored later than that.
function waiter.isTooLate(shard, waiting) return shard.nowMs > waiting.untilMs end

-- `old` is what had its id before, or for a redrive the task itself. `sinceMs` is since when that id has been stored.
function waiter.begin(tasks, task, waiting, old)
  local nowMs = tasks.shard.nowMs
  waiting.acceptedAtMs = task == old and old.after.acceptedAtMs or nowMs
  waiting.sinceMs = old and (old.after and old.after.sinceMs or old.createdAtMs) or nowMs
  tasks.hasDeadLetterTopic, waiting.deadLetterTopic = waiting.deadLetterTopic, nil
  tasks:extend(task, { after = waiting })
  waiter.save(tasks, task)
end

local function addFailures(after, ids)
  local isKnown, all = {}, after.failedIds or {}
  for _, id in ipairs(all) do isKnown[id] = true end
  for _, id in ipairs(ids) do
    if #all < constants.AFTER_IDS and not isKnown[id] then all[#all + 1] = id end
  end
  after.failedIds = all
end

-- One that has ended still notes failures, since it may be redriven.
function waiter.hear(tasks, task, news)
  local after = task.after
  if news.isCycle then after.always = nil end
  if news.failedIds then addFailures(after, news.failedIds) end
  if news.isOver then
    after.pending[news.watchId], after.failed, after.endedAtMs = nil, after.failed + news.failed, math.max(after.endedAtMs, news.endedAtMs)
  end
  if task.state == "scheduled" then waiter.save(tasks, task) else tasks:annotate(task) end
end

return waiter
