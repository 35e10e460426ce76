#!lua
-- Changes schedules, each only if it still has the stamp that its caller read, and creates their occurrences in the
-- same step. So there is one task for each occurrence, whoever races or dies. Callers work out the times.
-- A backfill leaves its schedule as it is, and answers how many occurrences were not stored yet.
-- A record is a stamp of 8 bytes, a head, a line break, and then the tags, NUL, the spec, NUL and the payload.
local occurrences = require("occurrences")
local record = require("record")
local shards = require("shard")
local sorted = require("sorted")
local Tasks = require("tasks")

local function tagsIn(content) return content and string.match(content, "^%Z*") end

-- Every schedule is also filed under the empty tag, and one in a group under its own id, as a tag that no user can give.
local function index(set, id, tags, score)
  local ownId = string.match(id, "\31.*")
  if ownId then tags = tags == "" and ownId or tags .. "\n" .. ownId end
  for tag in string.gmatch((tags == "" and "" or "\n") .. tags .. "\n", "([^\n]*)\n") do sorted.put(set, tag .. "\0" .. id, score) end
end

local function decide(tasks, request)
  local shard, key = tasks.shard, tasks.shard.key
  local refusal = request.queueVersion and shards.refusal(shard, request.queueVersion, true)
  if refusal then return refusal end
  local id = request.id
  local stored = redis.call("HGET", key.schedules, id)
  if request.ifStamp and request.ifStamp ~= (stored and string.sub(stored, 1, 8) or "") then return "changed" end
  if request.ifTag and not redis.call("ZSCORE", key.schedule_index, request.ifTag .. "\0" .. id) then return "changed" end
  if not stored and not request.contentAt then return "missing" end
  if request.needsEndpoint and not require("endpoints").hostOf(shard, id) then return "no-target" end
  if not stored and request.queueIsFull then return "queue-full" end
  if request.isBackfill then return occurrences.create(tasks, request, occurrences.contentOf(stored)) end
  if not (request.head or request.removes) then return "unchanged" end

  local old = stored and occurrences.contentOf(stored)
  local content = not request.removes and (request.contentAt and shard.attached(request.contentAt) or old)
  if request.removes or request.contentAt then
    if old then index(key.schedule_index, id, tagsIn(old), math.huge) end
    if content then index(key.schedule_index, id, tagsIn(content), 0) end
    if request.payloadAt then
      redis.call("HSET", key.schedules, record.payloadField(id), shard.attached(request.payloadAt))
    elseif old then
      redis.call("HDEL", key.schedules, record.payloadField(id))
    end
  end
  if request.occurrences then occurrences.create(tasks, request, content) end
  if content then redis.call("HSET", key.schedules, id, request.head .. content) else redis.call("HDEL", key.schedules, id) end
  sorted.put(key.upcoming, id, request.lookAtMs or math.huge)
  return stored and "saved" or "created"
end

return function(shard, requests)
  local tasks, outcomes = Tasks.open(shard), {}
  for at, request in ipairs(requests) do outcomes[at] = decide(tasks, request) end
  tasks:commit()
  occurrences.setTimer(shard)
  return outcomes
end
