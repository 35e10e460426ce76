#!lua flags=allow-oom
-- Gives a partition the pause of everything, of which the highest version wins, and looks whether its clock has gone back.
-- Answers the version that it had, or nothing if it has lost that. It stays lost, and so paused, until a caller `restores` it.
local claims = require("claims")
local shards = require("shard")
local timers = require("timers")

local function addTimers(names, queues, ...)
  for _, queue in ipairs(queues) do
    for _, kind in ipairs({ ... }) do names[#names + 1] = timers.nameOf(queue, kind) end
  end
end

local function heldTimers(partition) return redis.call("ZRANGE", partition.key.timers, timers.HELD, timers.HELD, "BYSCORE") end

-- Beside the timers that the pause has held, workers have dropped the refs to claims and lines.
local function resume(partition)
  local key, names = partition.key, heldTimers(partition)
  addTimers(names, claims.queuesIn(redis.call("HKEYS", key.windows)), "republish")
  addTimers(names, redis.call("ZRANGE", key.lined_up_from, "-inf", partition.nowMs, "BYSCORE"), "parked")
  timers.requestNow(partition, names)
end

-- What was set to "now" or "soon" by the old clock lies ahead by the new one. Whoever serves a timer sets it anew.
-- A shard that a pause holds has no near timer.
local function rewind(partition, fromMs)
  local names = redis.call("ZRANGE", partition.key.timers, "-inf", fromMs + claims.LONGEST_LAPSE_MS, "BYSCORE")
  local queues = redis.call("ZRANGE", partition.key.pull_due, "-inf", fromMs + claims.LONGEST_LAPSE_MS, "BYSCORE")
  for index, name in ipairs(queues) do queues[index] = string.match(name, "^[^:]*") end
  for _, name in ipairs(heldTimers(partition)) do names[#names + 1] = name end
  for _, name in ipairs(names) do queues[#queues + 1] = string.match(name, "^[^:]*:notices") or string.match(name, "^[^:]*") end
  addTimers(names, queues, "regroup", "republish")
  timers.requestNow(partition, names)
end

return function(partition, pause)
  local version = partition.pause and (tonumber(string.match(partition.pause, "^%d+")) or 0)
  if pause.version >= (version or pause.restores and 0 or math.huge) then
    local text = string.format("%.0f %s", pause.version, pause.isPaused and "paused" or "running")
    if text ~= partition.pause then redis.call("HSET", partition.key.queue_copies, shards.PAUSE_FIELD, text) end
    if partition.isAllPaused and not pause.isPaused then resume(partition) end
  end
  if partition.seenAtMs > partition.nowMs then rewind(partition, partition.seenAtMs) end
  -- WAIT needs a write to vouch for.
  if pause.isConfirmed or partition.seenAtMs > partition.nowMs then shards.noteClock(partition) end
  return version
end
