-- For scripts that serve a batch of users' requests, one task each.
local record = require("record")
local Tasks = require("tasks")

local requests = {}

-- The outcomes that change a task which was there.
local ACTIONS = {
  cancelled = "cancel", cancelling = "cancel", moved = "move", replaced = "replace", revived = "replace", redriven = "redrive", replayed = "replay",
}

-- `ifVersions` lists the versions that the caller accepts, "*" being any.
function requests.versionDiffers(request, task)
  if not request.ifVersions then return false end
  for _, version in ipairs(request.ifVersions) do
    if task and (version == "*" or version == task.version) then return false end
  end
  return true
end

-- `decide(tasks, task, request, index)` names the outcome. The task goes back with it, as it then stands, where asked for.
function requests.script(decide)
  return function(shard, all)
    local tasks, outcomes, records, answered = Tasks.open(shard), {}, {}, {}
    tasks:fetch(all)
    for index, request in ipairs(all) do
      local outcome = decide(tasks, tasks:get(request.id), request, index)
      local task = tasks:get(request.id)
      if ACTIONS[outcome] then
        task.change = string.format('["%s",%.0f,%s]', ACTIONS[outcome], shard.nowMs, request.by and cjson.encode(request.by) or "null")
        tasks:rewrite(task)
      end
      if task and request.wantsTask then answered[task], task.bytes = index, task.bytes or record.encode(task) end
      outcomes[index], records[index] = outcome, task and request.wantsTask and { task.bytes, tasks:largePayload(task) } or false
    end
    tasks:commit()
    -- The rules have had their last word only now.
    for task, index in pairs(answered) do records[index][1] = task.bytes or records[index][1] end
    return { outcomes = outcomes, raw = records }
  end
end

-- For requests that need a task, in a version that they accept.
function requests.scriptForStored(decide)
  return requests.script(function(tasks, task, request)
    if not task then return "missing" end
    return requests.versionDiffers(request, task) and "version-differs" or decide(tasks, task, request)
  end)
end

return requests
