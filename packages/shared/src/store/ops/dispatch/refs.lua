-- Refs, as text that refs.ts reads: a line for each, with its version, due time, priority, host and id.
local host = require("host")
local lines = require("lines")
local priorities = require("priorities")
local record = require("record")

local refs = {}

function refs.to(shard, task, dueAtMs)
  return string.format("%s %.0f %s %s", task.version, dueAtMs, host.lineOf(host.of(shard, task.id, task.content), priorities.of(task)), task.id)
end

-- For ids and due times, as ZRANGE answers them. They have one `priority`, or each is in one of `hostLines`.
function refs.toAll(shard, entries, priority, hostLines)
  if #entries == 0 then return "" end
  local ids, texts, digit = {}, {}, tostring(priority)
  for index = 1, #entries / 2 do ids[index] = entries[2 * index - 1] end
  for index, bytes in ipairs(redis.call("HMGET", shard.key.records, unpack(ids))) do
    local version, content, contentAt = record.peek(bytes)
    local line = hostLines and hostLines[index] or host.lineOf(host.of(shard, ids[index], content, contentAt), digit)
    texts[index] = version .. " " .. entries[2 * index] .. " " .. line .. " " .. ids[index]
  end
  return table.concat(texts, "\n")
end

function refs.toParked(shard, lineEntries)
  local entries, hostLines = {}, {}
  for index, entry in ipairs(lineEntries) do entries[2 * index - 1], entries[2 * index], hostLines[index] = lines.read(entry, "slots") end
  return refs.toAll(shard, entries, nil, hostLines)
end

return refs
