#!lua
-- Moves claimed tasks to their hosts' lines, which frees the window for other hosts' tasks. With `onlyJoins` it opens
-- no new line. Answers, for each ref, whether its task is parked.
local claims = require("claims")
local host = require("host")
local priorities = require("priorities")
local reminders = require("reminders")
local Tasks = require("tasks")
local timers = require("timers")
local visits = require("visits")

local function claimedAmong(shard, ids)
  local isClaimed = {}
  for _, priority in ipairs(priorities.inUse(shard)) do
    for index, score in ipairs(redis.call("ZMSCORE", priorities.key(shard, "claimed", priority), unpack(ids))) do
      isClaimed[index] = isClaimed[index] or score
    end
  end
  return isClaimed
end

return function(shard, input)
  local tasks, mayJoin, replies = Tasks.open(shard), {}, {}
  tasks:fetch(input.ids)
  for index, isClaimed in ipairs(claimedAmong(shard, input.ids)) do
    local task = tasks:get(input.ids[index])
    if isClaimed and task.version == input.versions[index] then
      local line = host.lineOf(host.of(shard, task.id, task.content), priorities.of(task))
      if mayJoin[line] == nil then mayJoin[line] = not input.onlyJoins or #tasks:firstInLine("slots", line, 1) > 0 end
      if mayJoin[line] then tasks:waitInLine(task, "slots", line) end
    end
    replies[index] = task and task.waitsOn == "slots"
  end
  if #tasks.changedIds == 0 then return replies end

  tasks:commit()
  -- Those that only join never reach a worker, and the one that knew of their line may have died.
  timers.request(shard, "parked", input.onlyJoins and shard.nowMs + reminders.AFTER_JOIN_MS or reminders.nextMs(shard))
  local windows = claims.refillIfDrained(shard)
  for priority, window in pairs(windows) do
    if claims.count(shard, priority) > 0 or window and window.fullAtMs then return replies end
  end
  -- Or the poller would come back only to find that no claim is left to watch.
  for priority in pairs(windows) do claims.writeWindow(shard, priority, nil) end
  visits.plan(shard, {})
  return replies
end
