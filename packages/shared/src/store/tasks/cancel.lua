#!lua flags=allow-oom
-- Cancels tasks. "cancelled" is answered only where no attempt is, or may be, in progress.
local clock = require("clock")
local ending = require("ending")
local key = require("keys")
local record = require("record")
local requests = require("requests")
local tasks = require("tasks")

local nowMs = clock.nowMs

local function decide(request, task)
  if not task then return "missing" end
  local busy = task.inAttempt or task.blockedUntilMs > nowMs
  if task.state == "cancelled" then
    if not busy then return "already-cancelled" end
    return request.force and "cancelling" or "running"
  end
  if requests.versionDiffers(request, task) then return "version-differs" end
  if task.finishedAtMs > 0 then return "finished" end
  if busy and not request.force then return "running" end

  task.version = request.version
  -- A late heartbeat must not revive the lapsed attempt of a task that this one replaced.
  if not busy then task.token, task.blockedUntilMs = record.NO_TOKEN, 0 end
  if task.state == "running" then
    -- The attempt may still succeed, and the task then says so. Any other result cancels it.
    task.cancelAsked, task.leaseUntilMs = true, tonumber(redis.call("ZSCORE", key.running, task.id))
    tasks.save(task)
  else
    ending.endTask(task, "cancelled", "cancelled")
  end
  return busy and "cancelling" or "cancelled"
end

return requests.serve(decide)
