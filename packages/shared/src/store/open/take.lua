#!lua flags=allow-oom
-- Begins open attempts at a pull queue's oldest due tasks, and moves them from `due` to `running`. If its answer is lost,
-- their leases lapse.
local budget = require("budget")
local clock = require("clock")
local ending = require("ending")
local firstAttempt = require("first-attempt")
local key = require("keys")
local pull = require("pull")
local record = require("record")
local shard = require("shard")
local tasks = require("tasks")

local nowMs, input, settings = clock.nowMs, shard.input, shard.settings

if settings.version > input.queueVersion or (settings.limited and (input.permitVersion or 0) < settings.version) then
  return "stale-queue"
end
if settings.paused or not settings.pull then return "closed" end
if shard.isAllPaused then return "all-paused" end

local leaseUntilMs = nowMs + input.leaseMs
local ids = redis.call("ZRANGE", key.due, "-inf", math.min(nowMs, input.dueByMs), "BYSCORE", "LIMIT", 0, input.count)
local records = tasks.readRecords(ids)

local function decide(task)
  if task.state ~= "scheduled" or (task.turn and not tasks.groups.isNext(task)) or tasks.startAtMs(task) > nowMs then return end
  if ending.expiresBefore(task, nowMs) then return ending.expire(task) end
  if task.turn then tasks.groups.noteStart(task) end
  tasks.begin(task, input.token, leaseUntilMs)
  return tasks.bytesOf(task) .. (tasks.largePayload(task) or "")
end

-- A group with room for several gives its next task too.
local function addNextOfGroup(task)
  local group = tasks.groups.of(task.id)
  tasks.groups.settle(group)
  if group.next and group.next ~= task.id and #ids < input.count then ids[#ids + 1] = group.next end
end

local taken, bytes, index = {}, 0, 1

local function hasRoomFor(id, stored)
  local roomBytes = input.maxBytes - bytes - ending.noticeBytes
  if input.mayOverrun or (stored and not record.hasPayloadApart(stored)) then return roomBytes >= 0 end
  return roomBytes >= #(redis.call("HGET", key.records, record.payloadField(id)) or "")
end

while ids[index] and hasRoomFor(ids[index], records[index]) do
  local id, stored = ids[index], records[index]
  -- A fast path: for a plain first attempt it does just what `decide` would.
  local started = stored and not tasks.loaded[id] and firstAttempt.start(id, stored, nil, input.token, nowMs)
  if not started then
    local task = stored and tasks.load(id, stored) or tasks.get(id)
    started = decide(task)
    if task.turn then addNextOfGroup(task) end
  end
  if started then
    local size = #taken
    taken[size + 1], taken[size + 2], bytes = id, started, bytes + #started
  end
  index = index + 1
end

ending.commitNotices()
tasks.commit(firstAttempt.commitStarts(leaseUntilMs))
budget.spent = budget.spent + (bytes + ending.noticeBytes) / input.callBytes
return { nowMs, taken, pull.correct() or false }
