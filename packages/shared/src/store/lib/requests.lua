-- For scripts that serve a batch of users' requests, one task each.
local clock = require("clock")
local shard = require("shard")
local tasks = require("tasks")

local requests = {}

-- The outcomes that change a task which was there.
local ACTIONS = { cancelled = "cancel", cancelling = "cancel", moved = "move", replaced = "replace", redriven = "redrive" }

local function noteWhoChanged(task, action, keyName)
  task.change = string.format('["%s",%.0f,%s]', action, clock.nowMs, keyName and cjson.encode(keyName) or "null")
  tasks.rewrite(task)
end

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
    if ACTIONS[outcome] then noteWhoChanged(tasks.loaded[request.id], ACTIONS[outcome], request.by) end
    local task = request.wantsTask and tasks.loaded[request.id]
    replies[index] = task and { outcome, tasks.bytesOf(task), tasks.largePayload(task) } or outcome
  end
  tasks.commit()
  return replies
end

return requests
