-- How a task ends, and the notices that report it. They are written by the same script, so none is lost.
-- keys: notice_records notice_due
local clock = require("clock")
local key = require("keys")
local layout = require("layout")
local record = require("record")
local shard = require("shard")
local tasks = require("tasks")
local visits = require("visits")

local nowMs, settings = clock.nowMs, shard.settings
local notices = {}

-- `noticeBytes` is how much this script has copied into notices so far.
local ending = { noticeBytes = 0 }

-- A notice carries the task's whole record, which the worker renders. A task ends once in each version.
local function addNotice(kind, task)
  local nonce = string.sub(redis.sha1hex(kind .. record.nonceOf(task.content) .. task.version), 1, layout.NONCE_LENGTH)
  local id = "belfry:" .. kind .. ":" .. task.version .. ":" .. task.id
  local content = nonce .. record.digestOf(task.content) .. '\0{"notice":"' .. kind .. '"}\0'
  local notice = record.newTask(id, task.version, nowMs, nowMs, content)
  notice.payloadApart, notice.newPayload = true, tasks.bytesOf(task) .. (tasks.largePayload(task) or "")
  notices[#notices + 1], ending.noticeBytes = notice, ending.noticeBytes + #notice.newPayload
end

-- A succeeded task drops a large payload, and a large result takes that place.
local function shrink(task)
  if task.payloadApart then task.payloadApart, task.payloadOmitted = false, true end
  if task.result and #task.result > layout.INLINE_BYTES then task.payloadApart, task.newPayload, task.result = true, task.result, nil end
  tasks.rewrite(task)
end

function ending.endTask(task, state, reason)
  -- A notice is not kept, and produces no notice.
  if shard.isSideQueue then return tasks.erase(task) end
  task.state, task.endReason, task.finishedAtMs, task.inAttempt, task.cancelAsked = state, reason, nowMs, false, false
  task.isOpen = nil
  tasks.save(task)
  if state == "succeeded" then
    if settings.hasOnSuccess then addNotice("onSuccess", task) end
    return shrink(task)
  end
  if state == "dead" and shard.input.deadLetterTopic then addNotice("topic", task) end
  if (state == "dead" or state == "expired") and settings.hasOnFailure then addNotice("onFailure", task) end
end

function ending.expiresBefore(task, atMs) return shard.expiresAtMs(task) < atMs end

-- For a task that waits. It is too late for an interrupted attempt to report, too.
function ending.expire(task)
  task.token = record.NO_TOKEN
  ending.endTask(task, "expired", "expired")
end

function ending.commitNotices()
  for _, notice in ipairs(notices) do
    redis.call("HSET", key.notice_records, notice.id, record.encode(notice), record.payloadField(notice.id), notice.newPayload)
    redis.call("ZADD", key.notice_due, nowMs, notice.id)
  end
  if #notices > 0 then visits.request(shard.queue .. ":notices", nowMs) end
end

return ending
