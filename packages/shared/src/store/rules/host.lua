-- A task needs one of a worker's slots for its host. Where the host is slow and has used up its share, the worker parks
-- its tasks in the host's line, out of the way of the queue's others, and starts them from there: see park.lua.
local record = require("record")

local host = {}

local function normal(origin)
  origin = string.lower(origin)
  return string.match(origin, "^(http://.*):80$") or string.match(origin, "^(https://.*):443$") or origin
end

local known = {}

-- As refs and lines name it: a short hash of its scheme, name and port, or empty for the queue's own.
function host.of(shard, content, contentAt)
  local origin = record.originOf(content, contentAt or 1)
  if not origin then return "" end
  known[origin] = known[origin] or { normal = normal(origin), hash = string.sub(redis.sha1hex(normal(origin)), 1, 8) }
  return known[origin].normal == shard.settings.origin and "" or known[origin].hash
end

-- A caller that has a slot for one host says so. Any other has chosen its tasks by their refs, which name the host.
function host.ask(tasks, task, request)
  if request.slotFor and request.slotFor ~= host.of(tasks.shard, task.content) then return "stay" end
end

function host.passes(_, request) return request.slotFor and math.huge end

return host
