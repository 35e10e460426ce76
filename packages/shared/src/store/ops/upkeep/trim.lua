#!lua flags=allow-oom
-- Erases finished tasks that are past their retention, oldest first. With `earlyAfterMs`, it erases instead the
-- succeeded, cancelled and expired ones that finished that long ago, but for those that keep their id closed.
local claims = require("claims")
local constants = require("constants")
local Tasks = require("tasks")
local visits = require("visits")

local MARK_FOR_S = 3600

-- Answers how many it looked at. Closed ids stay at the front, so a mark says how far they have been passed over.
local function trim(tasks, state, toMs, isEarly, count)
  local key = tasks.shard.key
  local passedMs, lastClosedMs = isEarly and redis.call("HGET", key.trimmed_early, state), nil
  local ids = redis.call("ZRANGE", key[state], passedMs or "-inf", toMs, "BYSCORE", "LIMIT", 0, count)
  tasks:fetch(ids)
  for _, id in ipairs(ids) do
    local task = tasks:get(id)
    if isEarly and task.closesId then lastClosedMs = task.finishedAtMs else tasks:erase(task) end
  end
  if lastClosedMs and lastClosedMs ~= tonumber(passedMs) then
    redis.call("HSET", key.trimmed_early, state, lastClosedMs)
    redis.call("EXPIRE", key.trimmed_early, MARK_FOR_S)
  end
  return #ids
end

return function(shard, input)
  local tasks, left = Tasks.open(shard), constants.SCRIPT_TASKS
  for _, state in ipairs(input.earlyAfterMs and { "succeeded", "expired", "cancelled" } or visits.FINISHED_STATES) do
    local keepMs = visits.retentionMs(shard, state)
    if keepMs and left > 0 then left = left - trim(tasks, state, shard.nowMs - (input.earlyAfterMs or keepMs), input.earlyAfterMs, left) end
  end
  if #tasks.changedIds == 0 then return 0 end
  tasks:commit()
  visits.plan(shard, claims.readWindows(shard))
  return #tasks.changedIds
end
