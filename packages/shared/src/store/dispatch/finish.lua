#!lua flags=allow-oom
-- Records how attempts ended. A task leaves `running` for `due` if it is to be tried again, or else for the set of its
-- last state. A result is accepted until another attempt has started, and repeating it changes nothing.
local budget = require("budget")
local clock = require("clock")
local ending = require("ending")
local firstAttempt = require("first-attempt")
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

local function decide(task, result)
  if not task or task.token ~= result.token then return "stale" end
  if task.blockedUntilMs > 0 then
    -- The attempt's task was replaced. Its result does not count, and the replacement need wait no longer.
    task.blockedUntilMs, task.token = 0, record.NO_TOKEN
    tasks.save(task)
    return "stale"
  end
  -- It stays in its attempt after its lease has lapsed, so this is a result that has been recorded before.
  if not task.inAttempt then return "recorded" end

  isNew[result] = true
  if result.sentAtMs and task.turn then tasks.groups.noteSend(task, result.sentAtMs) end
  if result.kind ~= "released" then
    task.attemptsEnded, task.interruptions = task.attemptsEnded + 1, 0
    remember(task, result.attempt)
  end
  if result.kind == "succeeded" then
    ending.endTask(task, "succeeded")
  elseif task.cancelAsked then
    ending.endTask(task, "cancelled", "cancelled")
  elseif result.kind == "dead" then
    ending.endTask(task, "dead", result.reason)
  elseif result.kind == "retry" and ending.expiresBefore(task, nowMs + result.waitMs) then
    ending.endTask(task, "expired", "expired")
  else
    -- `nowMs` is rounded down, and the whole wait must pass.
    if result.kind == "retry" then task.dueAtMs = nowMs + result.waitMs + 1 end
    task.state, task.inAttempt = "scheduled", false
    tasks.save(task)
  end
  return "recorded"
end

-- `firstAttempt` is a fast path: for a plain first success it does just what `decide` would.
local function finishOne(result, bytes)
  local id = result.id
  if firstAttempt.tokens[id] then return firstAttempt.tokens[id] == result.token and "recorded" or "stale" end
  local mayBeFirst = result.kind == "succeeded" and bytes and not tasks.loaded[id]
  if mayBeFirst and firstAttempt.succeed(id, bytes, result.token, result.attempt) then return "recorded" end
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
