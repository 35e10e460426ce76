#!lua flags=allow-oom
-- Erases finished tasks.
local requests = require("requests")
local tasks = require("tasks")

return requests.serve(function(request, task)
  if not task then return "missing" end
  if requests.versionDiffers(request, task) or task.finishedAtMs == 0 then return "version-differs" end
  tasks.erase(task)
  return "purged"
end)
