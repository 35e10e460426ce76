#!lua flags=allow-oom
-- Erases finished tasks that are past their retention, oldest first. With `earlyToMs`, it erases instead the
-- succeeded, cancelled and expired ones that finished by then, but for those that keep their id closed.
-- keys: trimmed_early
local clock = require("clock")
local key = require("keys")
local nextVisit = require("next-visit")
local shard = require("shard")
local tasks = require("tasks")
local windows = require("windows")

local nowMs, input = clock.nowMs, shard.input
local MARK_FOR_S = 3600

local erased, looked = 0, 0

local function idsUpTo(state, from, toMs)
  local ids = redis.call("ZRANGE", key[state], from, toMs, "BYSCORE", "LIMIT", 0, input.limit - looked)
  looked = looked + #ids
  tasks.loadAll(ids)
  return ids
end

local function erase(task)
  tasks.erase(task)
  erased = erased + 1
end

local function trimOnTime(state)
  if not shard.retentionMs(state) then return end
  for _, id in ipairs(idsUpTo(state, "-inf", nowMs - shard.retentionMs(state))) do erase(tasks.loaded[id]) end
end

-- Closed ids stay at the front, so a mark says how far they have been passed over.
local function trimEarly(state)
  local passedMs = redis.call("HGET", key.trimmed_early, state)
  local lastClosedMs
  for _, id in ipairs(idsUpTo(state, passedMs or "-inf", input.earlyToMs)) do
    local task = tasks.loaded[id]
    if task.closesId then lastClosedMs = task.finishedAtMs else erase(task) end
  end
  if not lastClosedMs or lastClosedMs == tonumber(passedMs) then return end
  redis.call("HSET", key.trimmed_early, state, lastClosedMs)
  redis.call("EXPIRE", key.trimmed_early, MARK_FOR_S)
end

local trim = input.earlyToMs and trimEarly or trimOnTime
for _, state in ipairs(input.earlyToMs and { "succeeded", "expired", "cancelled" } or nextVisit.FINISHED_STATES) do
  if looked < input.limit then trim(state) end
end
if erased > 0 then
  tasks.commit()
  nextVisit.plan(windows.read())
end
return erased
