#!lua flags=allow-oom
-- Cancels tasks. "cancelled" is answered only where no attempt is, or may be, in progress.
-- With `final` the task closes its id, and with `standIn` an id that has no task gets a cancelled one for that.
local ending = require("ending")
local record = require("record")
local requests = require("requests")

return requests.script(function(tasks, task, request)
  local nowMs = tasks.shard.nowMs
  if not task and not request.standIn then return "missing" end
  task = task or record.newTask(request.id, request.version, nowMs, nowMs, request.standIn)
  local busy = task.inAttempt or task.blockedUntilMs > nowMs
  if task.state == "cancelled" then
    if busy and not request.force then return "running" end
    if request.final and not task.closesId then
      -- The id stays closed for a whole retention from now.
      task.closesId, task.finishedAtMs = true, nowMs
      tasks:save(task)
    end
    return busy and "cancelling" or "already-cancelled"
  end
  if requests.versionDiffers(request, task) then return "version-differs" end
  if task.finishedAtMs > 0 then return "finished" end
  if busy and not request.force then return "running" end

  task.version, task.closesId = request.version, task.closesId or request.final
  -- A late heartbeat must not revive the lapsed attempt of a task that this one replaced.
  if not busy then task.token, task.blockedUntilMs = record.NO_TOKEN, 0 end
  if task.state == "running" then
    -- The attempt may still succeed, and the task then says so. Any other result cancels it.
    task.cancelAsked = true
    tasks:save(task)
  else
    ending.endTask(tasks, task, "cancelled", "cancelled")
  end
  return busy and "cancelling" or "cancelled"
end)
