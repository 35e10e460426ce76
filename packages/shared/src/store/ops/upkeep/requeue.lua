#!lua flags=allow-oom
-- Puts attempts whose lease has lapsed back in `due`. That is an interruption, not a failure: the attempt keeps its
-- number, and its token, so that a worker which was only slow can still report.
local claims = require("claims")
local constants = require("constants")
local ending = require("ending")
local record = require("record")
local sorted = require("sorted")
local Tasks = require("tasks")
local visits = require("visits")

local MAX_INTERRUPTIONS, PROMPT_INTERRUPTIONS = 10, 2

local function interrupt(tasks, task)
  -- Riders that keep an order must keep their places, and the task that leads them is counted.
  if task.rides ~= "in-order" then task.interruptions = math.min(task.interruptions + 1, MAX_INTERRUPTIONS) end
  if task.cancelAsked then return ending.endTask(tasks, task, "cancelled", "cancelled") end
  if task.interruptions == MAX_INTERRUPTIONS and not tasks.shard.isSideQueue then
    task.attemptsEnded = task.attemptsEnded + 1
    return ending.endTask(tasks, task, "dead", "interrupted")
  end
  -- A task that kills workers takes its neighbours with it. Scattering their returns parts them from it.
  if task.interruptions > PROMPT_INTERRUPTIONS then
    local scatter = tonumber(string.sub(redis.sha1hex(record.nonceOf(task.content) .. task.token), 1, 6), 16)
    task.dueAtMs = tasks.shard.nowMs + scatter % (500 * 2 ^ task.interruptions)
  end
  task.state = "scheduled"
  tasks:save(task)
end

return function(shard, input)
  local tasks, ids = Tasks.open(shard, input.deadLetterTopic), sorted.upTo(shard.key.running, shard.nowMs, constants.SCRIPT_TASKS)
  tasks:fetch(ids)
  for _, id in ipairs(ids) do
    if tasks.bytes <= constants.SCRIPT_BYTES then interrupt(tasks, tasks:get(id)) end
  end
  tasks:commit()
  visits.plan(shard, claims.readWindows(shard))
  return ids
end
