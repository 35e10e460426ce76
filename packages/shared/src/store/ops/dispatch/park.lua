#!lua
-- Moves claimed tasks to their hosts' lines, which frees the window for other hosts' tasks. With `onlyJoins` it opens
-- no new line. Answers, for each ref, whether its task is parked.
local claims = require("claims")
local host = require("host")
local reminders = require("reminders")
local Tasks = require("tasks")
local timers = require("timers")
local visits = require("visits")

return function(shard, input)
  local tasks, mayJoin, replies = Tasks.open(shard), {}, {}
  tasks:fetch(input.ids)
  for index, isClaimed in ipairs(redis.call("ZMSCORE", shard.key.claimed, unpack(input.ids))) do
    local task = tasks:get(input.ids[index])
    if isClaimed and task.version == input.versions[index] then
      local line = host.of(shard, task.content)
      if mayJoin[line] == nil then mayJoin[line] = not input.onlyJoins or #tasks:firstInLine("slots", line, 1) > 0 end
      if mayJoin[line] then tasks:waitInLine(task, "slots", line) end
    end
    replies[index] = task and task.waitsOn == "slots"
  end
  if #tasks.changedIds == 0 then return replies end

  tasks:commit()
  -- Those that only join never reach a worker, and the one that knew of their line may have died.
  timers.request(shard, "parked", input.onlyJoins and shard.nowMs + reminders.AFTER_JOIN_MS or reminders.nextMs(shard))
  local window = claims.refillIfDrained(shard)
  if claims.count(shard) == 0 and not (window and window.fullAtMs) then
    -- Or the poller would come back only to find that no claim is left to watch.
    claims.writeWindow(shard, nil)
    visits.plan(shard)
  end
  return replies
end
