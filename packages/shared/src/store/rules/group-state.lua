-- What is stored for a group, and only while there is something to store. It is a line of text for each of these, with
-- the empty ones at the end left out, since most groups have one waiting task and nothing else.
--   next         the id of the task that may start
--   unfinished   how many tasks it has
--   running      how many attempts
--   nextStartMs  when its rate allows the next
--   pause        "paused", or why Belfry has paused it
--   own          its own settings, as JSON
--   health       the numbers of health.lua
local constants = require("constants")
local timers = require("timers")

local NONE = {}

local groupState = {}

-- Each of a group's own settings stands in for the queue's.
function groupState.applySettings(shard, group)
  local own, usual = group.own ~= "" and cjson.decode(group.own) or NONE, shard.settings.perGroup or NONE
  group.concurrency = own.concurrency or (own.ordered and 1) or usual.concurrency or 1
  group.ordered = group.concurrency == 1 and (own.ordered or (own.ordered == nil and usual.ordered ~= false))
  group.pace, group.hours = own.pace or usual.pace, own.openHours
  group.breaker, group.probeAtMs = own.breakerMs or usual.breakerMs, 0
  group.pauseOnDead = own.pauseOnDead or own.pauseOnDead == nil and usual.pauseOnDead
  if group.health then require("health").apply(shard, group) end
  -- The last start may have been under a slower rate.
  group.nextStartMs = group.pace and math.min(group.nextStartMs, shard.nowMs + group.pace.intervalMs + 1) or 0
end

function groupState.read(shard, name)
  local stored = redis.call("HGET", shard.key.groups, name) or ""
  local nextId, unfinished, running, nextStartMs, pause, own, health =
    string.match(stored .. "\n\n\n\n\n\n\n", "^(.-)\n(.-)\n(.-)\n(.-)\n(.-)\n(.-)\n(.-)\n")
  local group = {
    name = name, stored = stored, next = nextId ~= "" and name .. "\31" .. nextId or nil,
    unfinished = tonumber(unfinished) or 0, running = tonumber(running) or 0, nextStartMs = (tonumber(nextStartMs) or 0) / 1000,
    pause = pause ~= "" and pause or nil, own = own, health = health ~= "" and cjson.decode(health) or nil,
  }
  groupState.applySettings(shard, group)
  return group
end

-- It changes with the group's own settings, and with its endpoint as that is stored.
function groupState.stampOf(group, endpoint) return redis.sha1hex(group.own .. (endpoint or "")) end

-- When its rate and its breaker allow the next start.
function groupState.freeAtMs(group) return math.max(group.nextStartMs, group.probeAtMs) end

-- Has the poller look at a group, or at a task of one: see tend-groups.lua.
function groupState.wakeAt(shard, name, atMs)
  redis.call("ZADD", shard.key.group_timers, atMs, name)
  timers.request(shard, "groups", atMs)
end

local function digits(count) return count > 0 and string.format("%.0f", count) or "" end

function groupState.write(shard, group)
  -- Forgotten any sooner, a group could catch up again and again.
  local forgetAtMs = group.pace and group.nextStartMs + group.pace.catchUpMs or 0
  local isPaced = forgetAtMs > shard.nowMs
  local wakeAtMs = group.returnsAtMs or group.health and group.reviewAtMs or math.huge
  if not group.next and group.running < group.concurrency and (isPaced or group.health) then
    -- To let a task go, or to forget the group.
    local letGoAtMs = groupState.freeAtMs(group) - constants.CLAIM_AHEAD_MS
    wakeAtMs = math.min(wakeAtMs, letGoAtMs > shard.nowMs and letGoAtMs or isPaced and forgetAtMs or math.huge)
  end
  if wakeAtMs < math.huge then groupState.wakeAt(shard, group.name, math.ceil(wakeAtMs)) end
  -- In microseconds, since a high rate's interval is less than a millisecond.
  local nextStart = (isPaced or group.unfinished > 0) and digits(group.nextStartMs * 1000) or ""
  local nextId = group.next and string.sub(group.next, #group.name + 2) or ""
  local health = group.health and cjson.encode(group.health) or ""
  local all = table.concat({ nextId, digits(group.unfinished), digits(group.running), nextStart, group.pause or "", group.own, health }, "\n")
  local text = string.match(all, "^.*[^\n]")
  if text then
    if text ~= group.stored then redis.call("HSET", shard.key.groups, group.name, text) end
  elseif group.stored ~= "" then
    redis.call("HDEL", shard.key.groups, group.name)
    redis.call("ZREM", shard.key.group_timers, group.name)
  end
end

return groupState
