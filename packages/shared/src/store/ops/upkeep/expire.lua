#!lua flags=allow-oom
-- Ends the expired tasks at the front of a pull queue's shard, which would otherwise wait for a take to find them.
local constants = require("constants")
local ending = require("ending")
local expiry = require("expiry")
local priorities = require("priorities")
local record = require("record")
local Tasks = require("tasks")
local timers = require("timers")

local FRONT = 64

return function(shard)
  local tasks, expired, nextMs = Tasks.open(shard), 0, math.huge
  local ids = {}
  for _, priority in ipairs(shard.settings.pull and not shard.isPaused and priorities.inUse(shard) or {}) do
    for _, id in ipairs(redis.call("ZRANGE", priorities.key(shard, "due", priority), 0, FRONT - 1)) do ids[#ids + 1] = id end
  end
  tasks:fetch(ids)
  for _, id in ipairs(ids) do
    local task = tasks:get(id)
    local atMs = math.max(record.expiresAtMs(task, shard.settings), task.blockedUntilMs)
    if atMs < shard.nowMs and tasks.bytes <= constants.SCRIPT_BYTES then
      ending.endWaiting(tasks, task, "expired")
      expired = expired + 1
    else
      nextMs = math.min(nextMs, atMs)
    end
  end
  tasks:commit()
  -- Where some have ended, others have come to the front. They go behind whatever else is due in this partition.
  timers.set(shard, "expiry", shard.isPaused and timers.HELD or expired > 0 and shard.nowMs + 1 or expiry.timerMs(nextMs))
  return expired
end
