#!lua flags=allow-oom
-- Erases finished tasks.
return require("requests").scriptForStored(function(tasks, task)
  if task.finishedAtMs == 0 then return "version-differs" end
  tasks:erase(task)
  return "purged"
end)
