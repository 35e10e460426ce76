-- A group may have a target and secrets of its own. Scripts cannot read them: see secrets/endpoint.ts.
local endpoints = {}

-- As it is stored, or false. It takes a group's name, or the full id of one of its tasks.
function endpoints.of(shard, id)
  local name = string.match(id, "^[^\31]*")
  shard.endpoints = shard.endpoints or {}
  if shard.endpoints[name] == nil then shard.endpoints[name] = redis.call("HGET", shard.key.endpoints, name) end
  return shard.endpoints[name], name
end

-- As refs name it. Nil where the group has no target.
function endpoints.hostOf(shard, id) return string.match(endpoints.of(shard, id) or "", "^%S+") end

-- For the reply to whoever holds the task's attempt, so that it goes where the group leads at this moment.
function endpoints.handOut(tasks, task)
  local stored, name = endpoints.of(tasks.shard, task.id)
  if not stored then return end
  tasks.endpoints, tasks.bytes = tasks.endpoints or {}, tasks.bytes + #stored
  tasks.endpoints[name] = stored
end

return endpoints
