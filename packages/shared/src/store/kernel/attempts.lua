-- How an attempt begins, and how it goes on. Workers, takes, successors and rescues all come through `begin`.
local constants = require("constants")
local ending = require("ending")
local firstAttempt = require("first-attempt")
local record = require("record")
local rules = require("rules")

local attempts = {}

-- Nil for a task that is not running.
function attempts.leaseOf(tasks, task)
  return task.state == "running" and (task.leaseUntilMs or tonumber(redis.call("ZSCORE", tasks.shard.key.running, task.id))) or nil
end

-- Gives the task's attempt a lease. One that was found lapsed is running again.
function attempts.prolong(tasks, task, leaseUntilMs)
  task.state, task.leaseUntilMs = "running", leaseUntilMs
  if task.savedState == "running" then tasks:rewrite(task) else tasks:save(task) end
end

-- Answers what the attempt's holder needs: the record, and after it a large payload.
function attempts.lease(tasks, task, request)
  attempts.prolong(tasks, task, tasks.shard.nowMs + request.leaseMs)
  task.bytes = record.encode(task)
  local whole = task.payloadApart and task.bytes .. tasks:largePayload(task) or task.bytes
  tasks.bytes = tasks.bytes + #whole
  if task.arrival and tasks.shard.uses.endpoints then require("endpoints").handOut(tasks, task) end
  return whole
end

local function obey(tasks, task, answer, waitsOn, detail)
  if answer == "end" then
    ending.endWaiting(tasks, task, waitsOn)
  elseif answer == "anew" then
    tasks:save(task)
  elseif answer == "line" then
    tasks:waitInLine(task, waitsOn, detail)
  elseif answer == "time" then
    -- A short wait that the record already shows leaves the task's claim standing.
    local isClaimGood = not task.line and detail <= math.min(record.startAtMs(task), tasks.shard.nowMs + constants.CLAIM_AHEAD_MS)
    if not isClaimGood then tasks:waitUntil(task, detail, waitsOn) end
    return detail - tasks.shard.nowMs
  end
end

-- Asks the rules about a task, if it is scheduled and has `version` or that is nil, and does what the first that objects
-- says. If none does, the attempt begins. Answers as `lease` does, or else nil, and perhaps how many milliseconds to wait.
-- 0 says that the reply is full. `request` has the attempt's `token` and `leaseMs`, and whatever rules ask of a caller, such as a `permit`.
function attempts.begin(tasks, id, request, version)
  if tasks.bytes > constants.SCRIPT_BYTES then return nil, 0 end
  local started = firstAttempt.begin(tasks, id, request, version)
  if started then
    tasks.bytes = tasks.bytes + #started
    return started
  end
  local task = tasks:get(id)
  if not task or task.state ~= "scheduled" or task.version ~= (version or task.version) then return end
  local answer, waitsOn, detail = rules.ask(tasks, task, request)
  -- One that only would have ridden with another stays in its group's line.
  if answer and request.rides and answer ~= "end" then return end
  if answer then return nil, obey(tasks, task, answer, waitsOn, detail) end

  rules.tell("noteBegin", tasks, task, request)
  task.inAttempt, task.token, task.blockedUntilMs = true, request.token, 0
  task.isOpenAttempt, task.isReported, task.isSnoozed, task.progress = request.isTake, nil, nil, nil
  return attempts.lease(tasks, task, request)
end

return attempts
