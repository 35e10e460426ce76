-- For scripts that serve a batch of users' requests, one task each.
local shard = require("shard")
local tasks = require("tasks")

local requests = {}

-- `ifVersions` lists the versions that the caller accepts, "*" being any.
function requests.versionDiffers(request, task)
  if not request.ifVersions then return false end
  for _, version in ipairs(request.ifVersions) do
    if task and (version == "*" or version == task.version) then return false end
  end
  return true
end

-- `decide(request, task, index)` names the outcome. The task goes back with it, as it then stands, where asked for.
function requests.serve(decide)
  tasks.loadAll(tasks.idsOf(shard.input.requests))
  local replies = {}
  for index, request in ipairs(shard.input.requests) do
    local outcome = decide(request, tasks.loaded[request.id], index)
    local task = request.wantsTask and tasks.loaded[request.id]
    replies[index] = task and { outcome, tasks.bytesOf(task), tasks.largePayload(task) } or outcome
  end
  tasks.commit()
  return replies
end

return requests
