#!lua
-- Changes schedules, each only if it still has the stamp that its caller read, and creates their occurrences in the
-- same step. So there is one task for each occurrence, whoever races or dies. Callers work out the times.
-- A record is a stamp of 8 bytes, a head, a line break, and then the tags, NUL, the spec, NUL and the payload.
-- keys: schedules schedule_index
local key = require("keys")
local occurrences = require("occurrences")
local record = require("record")
local shard = require("shard")
local tasks = require("tasks")
local upcoming = require("upcoming")

local input = shard.input

local function tagsIn(content) return content and string.match(content, "^%Z*") end

-- Every schedule is also filed under the empty tag, and one in a group under its own id, as a tag that no user can give.
local function file(id, tags, ...)
  local ownId = string.match(id, "\31.*")
  if ownId then tags = tags == "" and ownId or tags .. "\n" .. ownId end
  local arguments = { ... }
  table.insert(arguments, 2, key.schedule_index)
  local last = #arguments + 1
  for tag in string.gmatch((tags == "" and "" or "\n") .. tags .. "\n", "([^\n]*)\n") do
    arguments[last] = tag .. "\0" .. id
    redis.call(unpack(arguments))
  end
end

local function decide(request)
  local refusal = request.queueVersion and shard.refusal(request.queueVersion)
  if refusal then return refusal end
  local id = request.id
  local stored = redis.call("HGET", key.schedules, id)
  if request.ifStamp and request.ifStamp ~= (stored and string.sub(stored, 1, 8) or "") then return "changed" end
  if request.ifTag and not redis.call("ZSCORE", key.schedule_index, request.ifTag .. "\0" .. id) then return "changed" end
  if not stored and not request.contentAt then return "missing" end
  if not stored and request.queueIsFull then return "queue-full" end
  if not (request.head or request.removes) then return "unchanged" end

  local old = stored and occurrences.contentOf(stored)
  local content = not request.removes and (request.contentAt and ARGV[2 + request.contentAt] or old)
  if request.removes or request.contentAt then
    if old then file(id, tagsIn(old), "ZREM") end
    if content then file(id, tagsIn(content), "ZADD", 0) end
    if request.payloadAt then
      redis.call("HSET", key.schedules, record.payloadField(id), ARGV[2 + request.payloadAt])
    elseif old then
      redis.call("HDEL", key.schedules, record.payloadField(id))
    end
  end
  if request.occurrences then occurrences.create(request, content) end
  if content then redis.call("HSET", key.schedules, id, request.head .. content) else redis.call("HDEL", key.schedules, id) end
  if request.lookAtMs then redis.call("ZADD", key.upcoming, request.lookAtMs, id) else redis.call("ZREM", key.upcoming, id) end
  return stored and "saved" or "created"
end

local replies = {}
for index, request in ipairs(input.requests) do replies[index] = decide(request) end
tasks.commit()
upcoming.planVisit()
return replies
