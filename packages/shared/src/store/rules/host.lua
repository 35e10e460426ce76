-- A task needs one of a worker's slots for its host. Where the host is slow and has used up its share, the worker parks
-- its tasks in the host's line, out of the way of the queue's others, and starts them from there: see park.lua.
local record = require("record")

local host = {}

local function normal(origin)
  origin = string.lower(origin)
  return string.match(origin, "^(http://.*):80$") or string.match(origin, "^(https://.*):443$") or origin
end

local known, normals = {}, {}

local function shortHash(text)
  known[text] = known[text] or string.sub(redis.sha1hex(text), 1, 8)
  return known[text]
end

-- As refs and lines name it: a short hash of its scheme, name and port, or empty for the queue's own. Tasks that workers
-- bundle have one for their whole target, followed by a star and how many may share a request.
function host.of(shard, id, content, contentAt)
  local origin, bundle = record.originOf(content, contentAt or 1), shard.settings.bundle
  if bundle and origin ~= "topic" and not string.find(id, "\31", 1, true) then
    return shortHash(record.targetOf(content, contentAt or 1)) .. "*" .. bundle.max
  end
  if not origin then return shard.uses.endpoints and string.find(id, "\31", 1, true) and require("endpoints").hostOf(shard, id) or "" end
  normals[origin] = normals[origin] or normal(origin)
  return normals[origin] == shard.settings.origin and "" or shortHash(normals[origin])
end

-- Each priority has a line of its own.
function host.lineOf(name, priority) return priority .. name end

-- A caller that has a slot for one host says so. Any other has chosen its tasks by their refs, which name the host.
function host.ask(tasks, task, request)
  if request.slotFor and request.slotFor ~= host.of(tasks.shard, task.id, task.content) then return "stay" end
end

function host.passes(_, request) return request.slotFor and math.huge end

return host
