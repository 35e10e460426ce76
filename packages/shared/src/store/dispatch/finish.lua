#!lua flags=allow-oom
-- Records how attempts ended. A task leaves `running` for `due` if it is to be tried again, or else for the set of its
-- last state. A result is accepted until another attempt has started, and repeating it changes nothing.
-- Results come from a worker, or with `areReports` from the holders of open attempts.
local budget = require("budget")
local clock = require("clock")
local ending = require("ending")
local firstAttempt = require("first-attempt")
local key = require("keys")
local record = require("record")
local shard = require("shard")
local tasks = require("tasks")

local nowMs, input = clock.nowMs, shard.input
local HISTORY_LENGTH = 10

-- The results that this call is the first to record.
local isNew = {}

local function remember(task, attempt)
  if task.history == "" then task.history = attempt; return end
  local _, breaks = string.gsub(task.history, "\n", "\n")
  local kept = breaks + 1 < HISTORY_LENGTH and task.history or string.match(task.history, "\n(.*)")
  task.history = kept .. "\n" .. attempt
end

-- The request was answered with 202, and the attempt goes on under its receiver's lease.
local function leaveOpen(task, leaseUntilMs)
  -- Its receiver has sent a heartbeat already, or this is a repeat, and that lease has lapsed.
  if task.isOpen and task.state ~= "running" then return end
  task.leaseUntilMs = math.max(leaseUntilMs, task.isOpen and tonumber(redis.call("ZSCORE", key.running, task.id)) or 0)
  task.state, task.isOpen = "running", true
  tasks.save(task)
end

local function endAttempt(task, result)
  task.isOpen, task.isReported = nil, input.areReports and result.kind ~= "released"
  task.isSnoozed, task.result = result.kind == "snoozed", result.json
  if result.kind ~= "released" then task.interruptions = 0 end
  if result.kind ~= "released" and result.kind ~= "snoozed" then
    task.attemptsEnded = task.attemptsEnded + 1
    remember(task, result.attempt)
  end
  local againAtMs = result.atMs or result.waitMs and nowMs + result.waitMs
  if result.kind == "succeeded" then
    ending.endTask(task, "succeeded")
  elseif task.cancelAsked then
    ending.endTask(task, "cancelled", "cancelled")
  elseif result.kind == "dead" then
    ending.endTask(task, "dead", result.reason)
  elseif againAtMs and ending.expiresBefore(task, againAtMs) then
    ending.endTask(task, "expired", "expired")
  else
    -- `nowMs` is rounded down, and the whole wait must pass.
    if againAtMs then task.dueAtMs = result.atMs and math.max(result.atMs, nowMs) or againAtMs + 1 end
    task.state, task.inAttempt = "scheduled", false
    tasks.save(task)
  end
end

-- For an attempt that has its outcome. The first one stands.
local function answerAgain(result, wasReported, hasSucceeded, isSnoozed)
  if not input.areReports then return wasReported and "stale" or "recorded" end
  local isSame = (result.kind == "succeeded") == hasSucceeded and (result.kind == "snoozed") == (isSnoozed or false)
  return wasReported and isSame and "repeated" or "stale"
end

local function decide(task, result)
  if not task or task.token ~= result.token then return "stale" end
  if task.blockedUntilMs > 0 then
    -- The attempt's task was replaced. Its result does not count, and the replacement waits only while it goes on.
    task.blockedUntilMs = result.kind == "open" and math.max(task.blockedUntilMs, nowMs + result.leaseMs) or 0
    if task.blockedUntilMs == 0 then task.token = record.NO_TOKEN end
    tasks.save(task)
    return "stale"
  end
  -- It stays in its attempt after its lease has lapsed, so this attempt has had a result before.
  if not task.inAttempt then return answerAgain(result, task.isReported, task.state == "succeeded", task.isSnoozed) end
  -- A stopping worker cannot give back what the receiver has taken over.
  if result.kind == "released" and task.isOpen and not input.areReports then return "stale" end
  if input.areReports and ending.noticeBytes > input.maxBytes then return "no-room" end

  isNew[result] = true
  if result.sentAtMs and task.turn then tasks.groups.noteSend(task, result.sentAtMs) end
  if result.kind == "open" then leaveOpen(task, nowMs + result.leaseMs) else endAttempt(task, result) end
  return "recorded"
end

-- `firstAttempt` is a fast path: for a plain first success it does just what `decide` would.
local function finishOne(result, bytes)
  local id = result.id
  local token = firstAttempt.tokens[id]
  if token then return token == result.token and answerAgain(result, input.areReports, true) or "stale" end
  local mayBeFirst = result.kind == "succeeded" and not result.json and bytes and not tasks.loaded[id]
  if mayBeFirst and firstAttempt.succeed(id, bytes, result.token, result.attempt, input.areReports) then return "recorded" end
  return decide(tasks.load(id, bytes), result)
end

local replies = {}
for index, bytes in ipairs(tasks.readRecords(tasks.idsOf(input.results))) do
  replies[index] = finishOne(input.results[index], bytes)
end
local successors = {}
for index, result in ipairs(tasks.groups and input.results or {}) do
  local handover = require("handover")
  local successorOf = isNew[result] and handover.startNextTask or handover.findStartedTask
  successors[index] = result.slotFor and successorOf(result.id, result.slotFor) or false
end
local nextRefs = tasks.groups and input.takesNext and require("handover").claimNextTasks() or ""
ending.commitNotices()
tasks.commit(firstAttempt.commitSuccesses())
budget.spent = budget.spent + ending.noticeBytes / input.maxBytes
return { { nowMs, clock.micros, shard.settings.version, nextRefs }, replies, successors }
