#!lua
-- Has each request's waiter hear of the end of one task, or of this shard's tasks with a tag. A tag's members are gathered a
-- step at a time, and the caller repeats its request with the `watchId` that it was given. Where the outcome is known, it is
-- answered at once instead.
local constants = require("constants")
local shards = require("shard")
local tagged = require("tagged")
local Tasks = require("tasks")
local timers = require("timers")
local watches = require("watches")

-- A watch that has nothing left to follow stays this long, for further waiters to share.
local SHARED_FOR_MS = 2000

-- A task does not wait for itself. Nor, when it is redriven, for those that came later and may be waiting for it.
local function isLeftOut(task, request)
  return task.id == request.ownId or request.acceptedAtMs and task.after and task.after.sinceMs > request.acceptedAtMs
end

local function isCrowded(shard, task)
  if #(task.watches or "") < constants.WATCHES_ON_TASK then return false end
  for _, watch in ipairs(redis.call("HMGET", shard.key.watches, unpack(task.watches))) do
    if not watch then return false end
  end
  return true
end

-- Marks a member with the watch, and takes off those of watches that have gone. Adds to `entries` what to change in the index.
local function mark(tasks, task, id, isAlive, entries)
  local kept = {}
  for _, other in ipairs(task.watches or {}) do
    if isAlive[other] == nil then isAlive[other] = redis.call("HEXISTS", tasks.shard.key.watches, other) == 1 end
    if isAlive[other] then kept[#kept + 1] = other else redis.call("ZREM", tasks.shard.key.watch_index, watches.sectionOf("m", other) .. task.id) end
  end
  task.watches, kept[#kept + 1], entries[#entries + 1], entries[#entries + 2] = kept, id, "0", watches.sectionOf("m", id) .. task.id
  tasks:annotate(task)
end

-- Answers how many it looked at, or false if a member is in too many watches.
local function gather(tasks, id, watch, request, count)
  local ids, cursor = { request.id }, nil
  if request.tag then ids, cursor = tagged.ids(tasks.shard, request.tag, watch.cursor, count) end
  local members, entries, isAlive = {}, {}, {}
  tasks:fetch(ids)
  for _, memberId in ipairs(ids) do
    local task = tasks:get(memberId)
    if (request.id or tagged.has(task, request.tag)) and not (request.isPrivate and isLeftOut(task, request)) then members[#members + 1] = task end
    if task and isCrowded(tasks.shard, task) then return false end
  end
  for _, task in ipairs(members) do
    watch.newestWaiterMs = math.max(watch.newestWaiterMs or 0, task.after and task.after.sinceMs or 0)
    if task.finishedAtMs > 0 then watches.noteEnd(watch, task) else mark(tasks, task, id, isAlive, entries) end
  end
  if #entries > 0 then redis.call("ZADD", tasks.shard.key.watch_index, unpack(entries)) end
  watch.cursor = cursor
  return #ids
end

local function open(tasks, request)
  local shard, source = tasks.shard, watches.sourceOf(request.id, request.tag)
  local id = request.watchId or not request.isPrivate and redis.call("HGET", shard.key.watches, source)
  local watch = watches.read(shard, id)
  if watch then return id, watch end
  return request.newWatchId, { source = source, cursor = "", failed = 0, endedAtMs = 0 }, true
end

local function serve(tasks, request, budget)
  local shard = tasks.shard
  if request.id and not tasks:get(request.id) then return { outcome = "missing" } end
  if request.tag and request.ownId and tagged.has(tasks:get(request.ownId), request.tag) then request.isPrivate = true end
  local id, watch, isNew = open(tasks, request)
  if watch.cursor then
    if request.tag and budget.left <= 0 then return { outcome = "gathering", watchId = request.watchId, isPrivate = request.isPrivate } end
    local count = gather(tasks, id, watch, request, budget.left)
    if not count then return { outcome = "too-many" } end
    if isNew and not (watch.cursor or watch.newestWaiterMs) then return { outcome = "ended", failed = 0, endedAtMs = 0 } end
    budget.left = budget.left - count
    shards.noteUse(shard, "after")
    if isNew and not request.isPrivate then redis.call("HSET", shard.key.watches, watch.source, id) end
    watches.write(shard, id, watch)
    local lookInMs = watch.cursor and constants.GATHER_WITHIN_MS or not watches.firstMember(shard, id) and SHARED_FOR_MS
    watches.lookAt(shard, id, lookInMs and shard.nowMs + lookInMs or timers.HELD)
    if watch.cursor then return { outcome = "gathering", watchId = id, isPrivate = request.isPrivate } end
  end
  if request.tag and (watch.newestWaiterMs or 0) > (request.acceptedAtMs or math.huge) then return { outcome = "gathering", isPrivate = true } end
  if not watches.firstMember(shard, id) then
    return { outcome = "ended", failed = watch.failed, failedIds = watch.failedIds, endedAtMs = watch.endedAtMs }
  end
  -- With the flag "f" it is told of the first failure too, and with "a" only once all have ended.
  redis.call("ZADD", shard.key.watch_index, "0", watches.sectionOf("w", id) .. ((request.always or watch.failedIds) and "a" or "f") .. request.waiter)
  return { outcome = "watching", watchId = id, failedIds = watch.failedIds }
end

return function(shard, input)
  local tasks, replies, budget = Tasks.open(shard), {}, { left = input.step }
  for index, request in ipairs(input.requests) do replies[index] = serve(tasks, request, budget) end
  tasks:commit()
  return replies
end
