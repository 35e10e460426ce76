-- A task's host, as refs and lines name it: a short hash of its scheme, name and port, or empty for the queue's own.
-- keys: records
local key = require("keys")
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

-- The same for each of these ids and due times, as ZRANGE answers them.
function hosts.refs(entries)
  if #entries == 0 then return "" end
  local ids, refs = {}, {}
  for at = 1, #entries, 2 do ids[#ids + 1] = entries[at] end
  for index, bytes in ipairs(redis.call("HMGET", key.records, unpack(ids))) do
    refs[index] = hosts.ref(ids[index], bytes, entries[2 * index])
  end
  return table.concat(refs, "\n")
end

return hosts
