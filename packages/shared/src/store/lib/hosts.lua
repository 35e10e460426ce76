-- A task's host, as refs and lines name it: a short hash of its scheme, name and port, or empty for the queue's own.
local record = require("record")
local shard = require("shard")

local hosts, known = {}, {}

local function normal(origin)
  origin = string.lower(origin)
  return string.match(origin, "^(http://.*):80$") or string.match(origin, "^(https://.*):443$") or origin
end

local function hash(origin) return string.sub(redis.sha1hex(origin), 1, 8) end

function hosts.of(bytes, contentAt)
  local origin = record.originOf(bytes, contentAt)
  if not origin then return "" end
  if not known[origin] then known[origin] = normal(origin) == shard.settings.origin and "" or hash(normal(origin)) end
  return known[origin]
end

-- Whatever `of` may have answered for this content, under any settings of the queue.
function hosts.everOf(content)
  local origin = record.originOf(content, 1)
  return { "", origin and hash(normal(origin)) }
end

-- A ref with its host, as text that dispatch/refs.ts reads.
function hosts.ref(id, bytes, dueAtMs, host)
  local version, contentAt = record.peek(bytes)
  return version .. " " .. dueAtMs .. " " .. (host or hosts.of(bytes, contentAt)) .. " " .. id
end

return hosts
