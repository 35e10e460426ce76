#!lua flags=allow-oom
-- Begins attempts, and moves their tasks to `running` under a lease.
-- This is the last check before a delivery: it drops stale and duplicate refs, and holds back early ones. Repeated
-- with the same token it answers the same tasks. With `aheadMs` it starts a task that much before it is due, and the
-- worker holds the request.
local budget = require("budget")
local clock = require("clock")
local ending = require("ending")
local firstAttempt = require("first-attempt")
local shard = require("shard")
local stalls = require("stalls")
local tasks = require("tasks")
local windows = require("windows")

local nowMs, input, settings = clock.nowMs, shard.input, shard.settings

if shard.isPaused or settings.pull then return "paused" end
if settings.limited and (input.permitVersion or 0) < settings.version then return "needs-permits" end

-- A rate is paced by its starts, and a held request would waste a concurrency's permit.
local dueByMs = nowMs + (not settings.limited and input.aheadMs or 0)
local lines = shard.hasLines() and require("lines")
local replies, seen, payloadBytes = {}, {}, 0

-- A record to deliver, a number of milliseconds to wait, or nothing.
local function decide(task, version)
  if seen[task.id] then return false end
  -- A forced cancel changes the version, and cannot take back a start whose answer was lost.
  local isRepeat = task.state == "running" and task.token == input.token
  if not isRepeat then
    if task.state ~= "scheduled" or task.version ~= version then return false end
    if task.turn and not tasks.groups.isNext(task) then return false end
    local dueAtMs = math.max(task.dueAtMs, task.letGoAtMs or 0)
    -- A grouped task does not start ahead, since an earlier one may yet join its group.
    if dueAtMs > (task.turn and nowMs or dueByMs) then
      -- Out of its line, if the clock has gone back since it was parked.
      if lines then tasks.save(task) end
      return dueAtMs - nowMs
    end
    -- Back to `due`, until the attempt that this task replaced has finished or lapsed.
    if task.blockedUntilMs > nowMs and task.blockedUntilMs <= dueByMs then return task.blockedUntilMs - nowMs end
    if task.blockedUntilMs > nowMs then tasks.save(task); return false end
    if payloadBytes + ending.noticeBytes > input.maxBytes then return 0 end
    if ending.expiresBefore(task, math.max(nowMs, task.dueAtMs)) then
      ending.expire(task)
      return false
    end
    if task.turn then tasks.groups.noteStart(task) end
  end

  seen[task.id] = true
  tasks.begin(task, input.token, nowMs + input.leaseMs)
  local payload = tasks.largePayload(task)
  if not payload then return tasks.bytesOf(task) end
  payloadBytes = payloadBytes + #payload
  return tasks.bytesOf(task) .. payload
end

-- `firstAttempt` is a fast path: for a plain first attempt it does just what `decide` would.
local function startOne(id, version, bytes)
  if not bytes or firstAttempt.tokens[id] then return false end
  -- It does not look among the parked.
  local mayBeFirst = not lines and not tasks.loaded[id]
  return mayBeFirst and firstAttempt.start(id, bytes, version, input.token, dueByMs) or decide(tasks.load(id, bytes), version)
end

for index, bytes in ipairs(tasks.readRecords(input.ids)) do
  replies[index] = startOne(input.ids[index], input.versions[index], bytes)
end
local nextRefs = tasks.groups and require("handover").claimNextTasks() or ""
ending.commitNotices()
tasks.commit(firstAttempt.commitStarts(nowMs + input.leaseMs))
windows.refillIfDrained()
stalls.noteStart(input.oldestMs)
budget.spent = budget.spent + (payloadBytes + ending.noticeBytes) / input.maxBytes

local hostsWithLines = {}
for _, host in ipairs(lines and input.hosts or {}) do
  if lines.exists(host) then hostsWithLines[#hostsWithLines + 1] = host end
end
return { { nowMs, clock.micros, settings.version, nextRefs }, replies, hostsWithLines }
