#!lua flags=allow-oom
-- Records how attempts ended. A task then waits again, or ends. A result is accepted until another attempt has started,
-- and repeating it changes nothing. Results come from a worker, or with `areReports` from the holders of open attempts.
local attempts = require("attempts")
local constants = require("constants")
local ending = require("ending")
local firstAttempt = require("first-attempt")
local record = require("record")
local replaced = require("replaced")
local Tasks = require("tasks")

local HISTORY_LENGTH = 10

local function remember(task, attempt)
  if task.history == "" then task.history = attempt; return end
  local _, breaks = string.gsub(task.history, "\n", "\n")
  local kept = breaks + 1 < HISTORY_LENGTH and task.history or string.match(task.history, "\n(.*)")
  task.history = kept .. "\n" .. attempt
end

-- The request was answered with 202, and the attempt goes on under its receiver's lease.
local function leaveOpen(tasks, task, leaseUntilMs)
  -- Its receiver has sent a heartbeat already, or this is a repeat, and that lease has lapsed.
  if task.isOpenAttempt and task.state ~= "running" then return end
  leaseUntilMs = math.max(leaseUntilMs, task.isOpenAttempt and attempts.leaseOf(tasks, task) or 0)
  task.isOpenAttempt = true
  attempts.prolong(tasks, task, leaseUntilMs)
end

local function endAttempt(tasks, task, result, isReport)
  local nowMs, kind = tasks.shard.nowMs, result.kind
  task.isOpenAttempt, task.isReported, task.isSnoozed, task.result = false, isReport and kind ~= "released", kind == "snoozed", result.json
  if kind ~= "released" then task.interruptions = 0 end
  -- A rider with a result of its own is the one at which its receiver stopped.
  if kind ~= "released" and task.rides then task.rides, task.staysFirst = nil, true end
  if kind ~= "released" and kind ~= "snoozed" then
    task.attemptsEnded = task.attemptsEnded + 1
    remember(task, result.attempt)
  end
  local againAtMs = result.atMs or result.waitMs and nowMs + result.waitMs
  if kind == "succeeded" then return ending.endTask(tasks, task, "succeeded") end
  if task.cancelAsked then return ending.endTask(tasks, task, "cancelled", "cancelled") end
  if kind == "dead" then return ending.endTask(tasks, task, "dead", result.reason) end
  if againAtMs and record.expiresAtMs(task, tasks.shard.settings) < againAtMs then return ending.endTask(tasks, task, "expired", "expired") end
  -- `nowMs` is rounded down, and the whole wait must pass.
  if againAtMs then task.dueAtMs = result.atMs and math.max(result.atMs, nowMs) or againAtMs + 1 end
  task.state, task.inAttempt = "scheduled", false
  tasks:save(task)
end

-- For an attempt that has its outcome. The first one stands.
local function answerAgain(task, result, isReport)
  if not isReport then return task.isReported and "stale" or "recorded" end
  local isSame = (result.kind == "succeeded") == (task.state == "succeeded") and (result.kind == "snoozed") == (task.isSnoozed or false)
  return task.isReported and isSame and "repeated" or "stale"
end

local function decide(tasks, result, isReport)
  if result.kind == "succeeded" and firstAttempt.succeed(tasks, result.id, result, isReport) then return "recorded" end
  local task, leaseUntilMs = tasks:get(result.id), result.kind == "open" and tasks.shard.nowMs + result.leaseMs
  if not task or task.token ~= result.token then return "stale" end
  if task.blockedUntilMs > 0 then
    -- The attempt's task was replaced, so its result does not count.
    replaced.waitUntil(tasks, task, leaseUntilMs and math.max(task.blockedUntilMs, leaseUntilMs) or 0)
    return "stale"
  end
  -- It stays in its attempt after its lease has lapsed, so this attempt has had a result before.
  if not task.inAttempt then return answerAgain(task, result, isReport) end
  -- A stopping worker cannot give back what the receiver has taken over.
  if result.kind == "released" and task.isOpenAttempt and not isReport then return "stale" end
  if isReport and tasks.bytes > constants.SCRIPT_BYTES then return "no-room" end

  result.isNew = true
  if task.arrival then require("groups").noteResult(tasks, task, result) end
  if leaseUntilMs then leaveOpen(tasks, task, leaseUntilMs) else endAttempt(tasks, task, result, isReport) end
  return "recorded"
end

return function(shard, input)
  local tasks, outcomes, begun = Tasks.open(shard, input.deadLetterTopic), {}, {}
  tasks:fetch(input.results)
  for index, result in ipairs(input.results) do outcomes[index] = decide(tasks, result, input.areReports) end
  for index, result in ipairs(input.keepsSlots and input.results or {}) do
    local request = { token = input.nextToken, leaseMs = input.leaseMs, slotFor = result.slotFor, waitingPriority = result.waitingPriority }
    begun[index] = result.slotFor and require("successors")[result.isNew and "begin" or "findBegun"](tasks, result.id, request) or false
  end
  local nextRefs = input.takesNext and require("successors").claim(tasks)
  tasks:commit()
  return {
    nowMs = shard.nowMs, micros = shard.micros, queueVersion = shard.settings.version,
    nextRefs = nextRefs, endpoints = tasks.endpoints, outcomes = outcomes, raw = begun,
  }
end
