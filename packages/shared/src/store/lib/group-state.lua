-- What is stored for a group, and only while there is something to store. It is a line of text for each of these, with
-- the empty ones at the end left out, since most groups have one waiting task and nothing else.
--   next         the id of the task that may start
--   unfinished   how many tasks it has
--   running      how many attempts
--   nextStartMs  when its rate allows the next
--   isPaused
--   own          its own settings, as JSON
-- keys: groups group_timers
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local nowMs = clock.nowMs
local NONE = {}

-- A task that waits for its group's rate is let go `LEAD_MS` before its start.
local groupState = { VISITS = shard.queue .. ":groups", LEAD_MS = 800 }

-- Each of a group's own settings stands in for the queue's.
function groupState.applySettings(group)
  local own, usual = group.own ~= "" and cjson.decode(group.own) or NONE, shard.settings.perGroup or NONE
  group.concurrency = own.concurrency or (own.ordered and 1) or usual.concurrency or 1
  group.ordered = group.concurrency == 1 and (own.ordered or (own.ordered == nil and usual.ordered ~= false))
  group.pace = own.pace or usual.pace
  -- The last start may have been under a slower rate.
  group.nextStartMs = group.pace and math.min(group.nextStartMs, nowMs + group.pace.intervalMs + 1) or 0
end

function groupState.read(name)
  local stored = redis.call("HGET", key.groups, name) or ""
  local nextId, unfinished, running, nextStartMs, paused, own = string.match(stored .. "\n\n\n\n\n\n", "^(.-)\n(.-)\n(.-)\n(.-)\n(.-)\n(.-)\n")
  local group = {
    name = name, stored = stored, next = nextId ~= "" and name .. "\31" .. nextId or nil,
    unfinished = tonumber(unfinished) or 0, running = tonumber(running) or 0, nextStartMs = (tonumber(nextStartMs) or 0) / 1000,
    isPaused = paused ~= "", own = own,
  }
  groupState.applySettings(group)
  return group
end

-- Has the poller look at a group, or at a task of one: see tend-groups.lua.
function groupState.wakeAt(name, atMs)
  redis.call("ZADD", key.group_timers, atMs, name)
  visits.request(groupState.VISITS, atMs)
end

local function digits(count) return count > 0 and string.format("%.0f", count) or "" end

function groupState.write(group)
  -- Forgotten any sooner, a group could catch up again and again.
  local forgetAtMs = group.pace and group.nextStartMs + group.pace.catchUpMs or 0
  local isPaced = forgetAtMs > nowMs
  if isPaced and not group.next and group.running < group.concurrency then
    -- To let a task go, or to forget the group.
    local letGoAtMs = group.nextStartMs - groupState.LEAD_MS
    groupState.wakeAt(group.name, math.ceil(letGoAtMs > nowMs and letGoAtMs or forgetAtMs))
  end
  -- In microseconds, since a high rate's interval is less than a millisecond.
  local nextStart = (isPaced or group.unfinished > 0) and digits(group.nextStartMs * 1000) or ""
  local nextId = group.next and string.sub(group.next, #group.name + 2) or ""
  local all = table.concat({ nextId, digits(group.unfinished), digits(group.running), nextStart, group.isPaused and "paused" or "", group.own }, "\n")
  local text = string.match(all, "^.*[^\n]")
  if text then
    if text ~= group.stored then redis.call("HSET", key.groups, group.name, text) end
  elseif group.stored ~= "" then
    redis.call("HDEL", key.groups, group.name)
    redis.call("ZREM", key.group_timers, group.name)
  end
end

return groupState
