-- How a task ends.
local constants = require("constants")
local record = require("record")

local ending = {}

local function notify(tasks, kind, task, isWanted)
  if isWanted or task.callbacks and task.callbacks[kind] then require("notices").addForTask(tasks, kind, task) end
end

-- A succeeded task drops a large payload, and a large result takes that place. Beside one that is kept, the result stays in the record.
local function shrink(task, keepsPayloads)
  if task.payloadApart and keepsPayloads then task.isPayloadKept = true; return end
  if task.payloadApart then task.payloadApart, task.payloadOmitted = false, true end
  if task.result and #task.result > constants.INLINE_BYTES then task.payloadApart, task.newPayload, task.result = true, task.result, nil end
end

function ending.endTask(tasks, task, state, reason)
  local settings = tasks.shard.settings
  -- A notice is not kept, and produces no notice.
  if tasks.shard.isSideQueue then return tasks:erase(task) end
  task.state, task.endReason, task.finishedAtMs = state, reason, tasks.shard.nowMs
  task.inAttempt, task.cancelAsked, task.isOpenAttempt = false, false, false
  tasks:save(task)
  if state == "succeeded" then notify(tasks, "onSuccess", task, settings.hasOnSuccess) end
  if state == "succeeded" then return shrink(task, settings.keepPayloads) end
  if state == "dead" then notify(tasks, "topic", task, tasks.hasDeadLetterTopic) end
  if state == "dead" or state == "expired" then notify(tasks, "onFailure", task, settings.hasOnFailure) end
end

-- For a task that a rule ends. It is too late for an interrupted attempt to report, too.
function ending.endWaiting(tasks, task, reason)
  task.token = record.NO_TOKEN
  ending.endTask(tasks, task, reason == "expired" and reason or "dead", reason)
end

return ending
