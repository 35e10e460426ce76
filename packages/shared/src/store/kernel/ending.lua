-- How a task ends, and the notices that report it. They are written by the same script, so none is lost.
local constants = require("constants")
local record = require("record")
local keysOf = require("shard-keys")
local Tasks = require("tasks")

local ending = {}

-- Notices are the tasks of a side queue.
local function openNotices(shard)
  local queue = shard.queue .. ":notices"
  return Tasks.open(setmetatable({ queue = queue, isSideQueue = true, settings = {}, uses = {}, usesText = "", key = keysOf(shard.prefix, queue) }, { __index = shard }))
end

-- A notice carries the task's whole record, which the worker renders. A task ends once in each version.
local function addNotice(tasks, kind, task)
  local nonce = string.sub(redis.sha1hex(kind .. record.nonceOf(task.content) .. task.version), 1, constants.NONCE_LENGTH)
  local id = "belfry:" .. kind .. ":" .. task.version .. ":" .. task.id
  local spec = cjson.encode({ notice = kind, queueCreatedAtMs = tasks.shard.settings.createdAtMs })
  local content = nonce .. record.digestOf(task.content) .. "\0" .. spec .. "\0"
  local notice = record.newTask(id, task.version, tasks.shard.nowMs, tasks.shard.nowMs, content)
  notice.payloadApart, notice.newPayload = true, record.encode(task) .. (tasks:largePayload(task) or "")
  tasks.notices, tasks.bytes = tasks.notices or openNotices(tasks.shard), tasks.bytes + #notice.newPayload
  tasks.notices:save(notice)
end

-- A succeeded task drops a large payload, and a large result takes that place.
local function shrink(task)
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
  if state == "succeeded" and settings.hasOnSuccess then addNotice(tasks, "onSuccess", task) end
  if state == "succeeded" then return shrink(task) end
  if state == "dead" and tasks.hasDeadLetterTopic then addNotice(tasks, "topic", task) end
  if (state == "dead" or state == "expired") and settings.hasOnFailure then addNotice(tasks, "onFailure", task) end
end

-- For a task that a rule ends. It is too late for an interrupted attempt to report, too.
function ending.endWaiting(tasks, task, reason)
  task.token = record.NO_TOKEN
  ending.endTask(tasks, task, reason == "expired" and reason or "dead", reason)
end

return ending
