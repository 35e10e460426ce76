-- When a start or a finish lets a group's next task go, this gives it to the same worker, which saves it the trip
-- through the poller and Kafka.
-- keys: due claimed running
local clock = require("clock")
local ending = require("ending")
local groupLine = require("group-line")
local groups = require("groups")
local groupState = require("group-state")
local hosts = require("hosts")
local key = require("keys")
local shard = require("shard")
local stalls = require("stalls")
local tasks = require("tasks")
local visits = require("visits")
local windows = require("windows")

local nowMs = clock.nowMs
local MOST_FOLLOWERS = 128
local MOST_LOOKED_AT = 1024

local handover = {}
local refs, followersLeft = {}, MOST_FOLLOWERS

local function addRef(task, atMs) refs[#refs + 1] = hosts.ref(task.id, tasks.bytesOf(task), string.format("%.0f", atMs)) end

-- A group with room for several gets refs to those behind its next too. They stay in line, and `start` takes them in order.
local function inviteFollowers(group, atMs)
  local count = math.min(group.concurrency - group.running - 1, followersLeft)
  if group.pace then
    local fromMs = math.max(group.nextStartMs, nowMs - group.pace.catchUpMs)
    count = math.min(count, math.floor((nowMs - fromMs) / group.pace.intervalMs))
  end
  for _, id in ipairs(count > 0 and groupLine.first(group.name, count) or {}) do
    local task = tasks.get(id)
    if task.dueAtMs > nowMs then return end
    followersLeft = followersLeft - 1
    addRef(task, atMs)
  end
end

-- How many claims it may make. None while older tasks wait for the poller, or busy groups would keep those out.
local function room(window)
  if shard.isPaused or #redis.call("ZRANGE", key.due, "-inf", nowMs - 1, "BYSCORE", "LIMIT", "0", "1") > 0 then return 0 end
  return window.size * 3 / 4 - redis.call("ZCARD", key.claimed)
end

-- Starts the task that follows one whose attempt has ended, in the same slot of the worker. It takes only the plainest
-- case, and leaves any other to start.lua. Answers the task's id and record.
function handover.startNextTask(endedId, host)
  local group, settings = groups.of(endedId), shard.settings
  groups.settle(group)
  local task = not (shard.isPaused or settings.limited) and group.next and tasks.get(group.next)
  if not task or not groups.isNext(task) or tasks.startAtMs(task) > nowMs or ending.expiresBefore(task, nowMs) then return false end
  if task.payloadApart or hosts.of(task.content, 1) ~= host then return false end
  groups.noteStart(task)
  tasks.begin(task, shard.input.nextToken, nowMs + shard.input.leaseMs)
  return { task.id, tasks.bytesOf(task) }
end

local running

-- The same answer again, for a `finish` that is repeated because its reply was lost.
function handover.findStartedTask(endedId, host)
  local leaseUntilMs, prefix = nowMs + shard.input.leaseMs, string.match(endedId, "^.-\31")
  running = running or redis.call("ZRANGE", key.running, leaseUntilMs, "-inf", "BYSCORE", "REV", "LIMIT", 0, MOST_LOOKED_AT)
  for index, id in ipairs(running) do
    local task = string.sub(id, 1, #prefix) == prefix and tasks.get(id)
    if task and task.state == "running" and task.token == shard.input.nextToken and hosts.of(task.content, 1) == host then
      table.remove(running, index)
      tasks.begin(task, task.token, leaseUntilMs)
      return { id, tasks.bytesOf(task) }
    end
  end
  return false
end

-- Call it before `tasks.commit`. It answers the refs. If they are lost, they are published again like any other claims.
function handover.claimNextTasks()
  groups.settleAll()
  local window, isStored, left, oldestMs
  for _, group in ipairs(groups.touched) do
    local task = group.hasNewNext and group.next and tasks.get(group.next)
    local atMs = task and tasks.startAtMs(task)
    if task and atMs <= nowMs + groupState.LEAD_MS then
      if not window then
        isStored = windows.read()
        window = isStored or windows.new()
        left = room(window)
      end
      if left < 1 then break end
      left, oldestMs, task.isClaimed = left - 1, math.min(oldestMs or atMs, atMs), true
      addRef(task, atMs)
      if atMs <= nowMs then inviteFollowers(group, atMs) end
    end
  end
  if oldestMs then stalls.expectToo(oldestMs) end
  if oldestMs and not isStored then
    windows.write(window)
    visits.request(shard.queue, window.lapseAtMs)
  end
  return table.concat(refs, "\n")
end

return handover
