#!lua flags=allow-oom
-- Gives waiting tasks the news of their watches. Safe to repeat. Answers for each what became of its task, or "later"
-- where it must be told again.
local constants = require("constants")
local Tasks = require("tasks")
local waiter = require("waiter")

local function decide(tasks, news)
  local task = tasks:get(news.id)
  if not (task and task.after and task.after.nonce == news.nonce) then return waiter.isTooLate(tasks.shard, news) and "noted" or "later" end
  if not task.after.pending[news.watchId] then return "noted" end
  if tasks.bytes > constants.SCRIPT_BYTES then return "later" end
  local wasWaiting = task.state == "scheduled"
  waiter.hear(tasks, task, news)
  return not wasWaiting and "noted" or task.state == "dead" and "dead" or next(task.after.pending) and "noted" or "woken"
end

return function(shard, input)
  local tasks, outcomes = Tasks.open(shard, input.deadLetterTopic), {}
  tasks:fetch(input.news)
  for index, news in ipairs(input.news) do outcomes[index] = decide(tasks, news) end
  tasks:commit()
  return outcomes
end
