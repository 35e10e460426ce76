#!lua flags=allow-oom
-- Gives waiting tasks a new time. The new version makes refs to the old one stale.
local clock = require("clock")
local requests = require("requests")
local spread = require("spread")
local tasks = require("tasks")

local nowMs = clock.nowMs

return requests.serve(function(request, task)
  if not task then return "missing" end
  if requests.versionDiffers(request, task) then return "version-differs" end
  if task.finishedAtMs > 0 then return "finished" end
  if task.inAttempt then return "running" end

  task.runAtMs = request.runAtMs or nowMs + request.delayMs
  task.dueAtMs, task.version, task.moved = task.runAtMs, request.version, true
  if not request.isExact then spread.place(task, task.id) end
  -- A redriven task keeps its status part, and its time to expiry now counts from the new `runAt`.
  if task.expiryFromMs > 0 then task.expiryFromMs = task.runAtMs end
  tasks.save(task)
  return "moved"
end)
