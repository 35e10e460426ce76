-- Notices report an end or a pause. They are written by the script that makes it, so none is lost. They are the tasks of a side queue.
local constants = require("constants")
local record = require("record")
local keysOf = require("shard-keys")

local notices = {}

local function openSideQueue(tasks)
  local shard, queue = tasks.shard, tasks.shard.queue .. ":notices"
  local side = { queue = queue, isSideQueue = true, settings = {}, uses = {}, usesText = "", key = keysOf(shard.prefix, queue) }
  return tasks.open(setmetatable(side, { __index = shard }))
end

-- `subject` tells it from any other notice. One for a task's own callback names its `origin` as a target, and so has that host's lane.
local function add(tasks, id, version, subject, spec, origin, payload)
  local nowMs = tasks.shard.nowMs
  spec.queueCreatedAtMs = tasks.shard.settings.createdAtMs
  local json = (origin and '{"target":{"url":"' .. origin .. '"},' or "{") .. string.sub(cjson.encode(spec), 2)
  local identity = string.sub(redis.sha1hex(spec.notice .. subject .. version), 1, constants.NONCE_LENGTH + constants.DIGEST_LENGTH)
  local notice = record.newTask("belfry:" .. spec.notice .. ":" .. version .. ":" .. id, version, nowMs, nowMs, identity .. "\0" .. json .. "\0")
  notice.payloadApart, notice.newPayload = true, payload
  tasks.notices, tasks.bytes = tasks.notices or openSideQueue(tasks), tasks.bytes + #payload
  tasks.notices:save(notice)
end

-- It carries the task's whole record, which the worker renders. A task ends once in each version.
function notices.addForTask(tasks, kind, task)
  local origin = task.callbacks and task.callbacks[kind]
  local whole = record.encode(task) .. (tasks:largePayload(task) or "")
  add(tasks, task.id, task.version, record.nonceOf(task.content), { notice = kind }, origin ~= "topic" and origin, whole)
end

function notices.addForGroup(tasks, name, reason)
  local shard = tasks.shard
  local version = string.sub(redis.sha1hex(string.format("%.0f %d", shard.nowMs, shard.micros)), 1, constants.VERSION_LENGTH)
  add(tasks, name .. "\31", version, shard.queue .. "/" .. name, { notice = "onFailure", aboutGroup = name }, nil, reason)
end

return notices
