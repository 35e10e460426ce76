-- A claim says that a worker has been sent a ref to a task. It has no deadline of its own: the shard's oldest stands for all.
-- If that is not started in time, workers take the refs from the store, and later the poller publishes them again.
--
-- Each priority of a shard has a window, which is kept only while it has claims.
--   size       how many there may be, so that a backlog stays in `due`
--   fullAtMs   since when due tasks have waited for room
--   watched    one claim; if nobody has started it by `lapseAtMs`, all claims are published again
--   lapses     how often that has happened in a row
local constants = require("constants")
local filing = require("filing")
local priorities = require("priorities")
local server = require("server")
local timers = require("timers")

-- Claims that are not yet due, and those of successors, fill only this much of a window. So a task for now finds room.
local claims = { SHARE_AHEAD = 3 / 4, LONGEST_LAPSE_MS = 30000, MAX_WINDOW = 512 }

-- A limited queue's refs wait in workers for as long as its limits say, and are rarely lost. Where calls cost more, other
-- queues' wait longer too, for the sake of larger batches.
local LIMITED = { firstSize = 4, firstLapseMs = 3000, maxLapseMs = claims.LONGEST_LAPSE_MS, slowness = 1 }
local cost = server.CALL_COST
local UNLIMITED = { firstSize = 32, firstLapseMs = 1500 * cost, maxLapseMs = 3000 * cost, slowness = cost }

function claims.paceOf(shard) return shard.settings.limited and LIMITED or UNLIMITED end

-- Enough to fill a request.
function claims.leastWindow(shard)
  local bundle = shard.settings.bundle
  return math.min(claims.MAX_WINDOW, math.max(LIMITED.firstSize, bundle and bundle.max or 0))
end

function claims.newWindow(shard, size)
  local pace = claims.paceOf(shard)
  return { size = math.max(pace.firstSize, claims.leastWindow(shard), size or 0), lapses = 0, lapseAtMs = shard.nowMs + pace.firstLapseMs }
end

local function fieldOf(shard, priority) return priority == constants.DEFAULT_PRIORITY and shard.queue or shard.queue .. " " .. priority end

-- Those of a partition's shards that have claims.
function claims.queuesIn(fields)
  for index, field in ipairs(fields) do fields[index] = string.match(field, "^%S*") end
  return fields
end

-- By priority.
function claims.readWindows(shard)
  local windows = {}
  for _, priority in ipairs(priorities.inUse(shard)) do
    local stored = redis.call("HGET", shard.key.windows, fieldOf(shard, priority))
    windows[priority] = stored and cjson.decode(stored)
  end
  return windows
end

function claims.writeWindow(shard, priority, window)
  if not window then return redis.call("HDEL", shard.key.windows, fieldOf(shard, priority)) end
  redis.call("HSET", shard.key.windows, fieldOf(shard, priority), cjson.encode(window))
end

function claims.count(shard, priority) return redis.call("ZCARD", priorities.key(shard, "claimed", priority)) end

-- For refs that are lost, or that workers drop: those of a queue that is paused or pulls, and those that a clock which has
-- gone back has put far ahead. Back in `due`, their tasks can be taken, or claimed anew.
function claims.undoAll(shard)
  for _, priority in ipairs(priorities.inUse(shard)) do
    filing.unclaimAll(shard, priority)
    claims.writeWindow(shard, priority, nil)
  end
end

-- Calls the poller when half of a full window has drained. Answers the windows.
function claims.refillIfDrained(shard)
  local windows = claims.readWindows(shard)
  for priority, window in pairs(windows) do
    if window and window.fullAtMs and claims.count(shard, priority) <= window.size / 2 then timers.request(shard, "tasks", shard.nowMs) end
  end
  return windows
end

-- When claims from this due time on count as stalled. That timer is at 0 where their refs never reached the ready queue.
function claims.stallAtMs(shard, dueAtMs) return math.max(dueAtMs, shard.nowMs) + constants.STALL_MS end

-- A backlog that drains from its front is not stalled. A claim that later ones overtake may be, so its time stands.
function claims.noteStart(shard, startedFromMs)
  claims.refillIfDrained(shard)
  if redis.call("ZSCORE", shard.key.stalls, shard.queue) == "0" then return end
  local oldestMs = priorities.firstScore(shard, "claimed")
  if oldestMs >= math.min(startedFromMs, shard.nowMs) then timers.set(shard, "stall", claims.stallAtMs(shard, oldestMs)) end
end

return claims
