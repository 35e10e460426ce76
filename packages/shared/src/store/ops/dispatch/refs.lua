-- Refs, as text that refs.ts reads: a line for each, with its version, due time, host and id.
local host = require("host")
local lines = require("lines")
local record = require("record")

local refs = {}

function refs.to(shard, task, dueAtMs)
  return string.format("%s %.0f %s %s", task.version, dueAtMs, host.of(shard, task.content), task.id)
end

-- For ids and due times, as ZRANGE answers them. With `hosts`, each has the host whose line it is in.
function refs.toAll(shard, entries, hosts)
  if #entries == 0 then return "" end
  local ids, texts = {}, {}
  for index = 1, #entries / 2 do ids[index] = entries[2 * index - 1] end
  for index, bytes in ipairs(redis.call("HMGET", shard.key.records, unpack(ids))) do
    local version, content, contentAt = record.peek(bytes)
    local itsHost = hosts and hosts[index] or host.of(shard, content, contentAt)
    texts[index] = version .. " " .. entries[2 * index] .. " " .. itsHost .. " " .. ids[index]
  end
  return table.concat(texts, "\n")
end

function refs.toParked(shard, lineEntries)
  local entries, hosts = {}, {}
  for index, entry in ipairs(lineEntries) do entries[2 * index - 1], entries[2 * index], hosts[index] = lines.read(entry, "slots") end
  return refs.toAll(shard, entries, hosts)
end

return refs
