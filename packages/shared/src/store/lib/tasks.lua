-- Scripts do not roll back. So a script loads tasks, changes them in memory, and `commit` makes every write at the
-- end, but those to the lines of groups. Only this and first-attempt.lua change a task's state, which keeps each id in
-- exactly one sorted set.
-- keys: records due claimed lined_up running succeeded dead cancelled expired tags deferred dead_counts lined_up_from barrier
local clock = require("clock")
local key = require("keys")
local record = require("record")
local server = require("server")
local shard = require("shard")
local visits = require("visits")

-- By id, as this script has left them: a later item of a batch sees what an earlier one did. False is absent.
local loaded = {}
local storedState, storedScore, storedContent, storedApart = {}, {}, {}, {}
local changedIds, isChanged, wasOpen = {}, {}, {}

-- groups.lua puts itself in as `groups`. It is required only when a grouped task turns up, so the others pay nothing for it.
-- The same goes for `pull`.
local tasks = { loaded = loaded }

function tasks.isGrouped(id) return not shard.isSideQueue and string.find(id, "\31", 1, true) ~= nil end

function tasks.startAtMs(task) return math.max(task.dueAtMs, task.blockedUntilMs, task.letGoAtMs or 0) end

function tasks.idsOf(items)
  local ids = {}
  for index, item in ipairs(items) do ids[index] = item.id end
  return ids
end

function tasks.readRecords(ids) return #ids > 0 and redis.call("HMGET", key.records, unpack(ids)) or {} end

function tasks.load(id, bytes)
  if loaded[id] ~= nil then return loaded[id] end
  local task = bytes and record.decode(id, bytes)
  loaded[id] = task
  if not task then return task end
  task.bytes = bytes
  storedState[id], storedContent[id], storedApart[id] = task.isLinedUp and "lined_up" or task.state, task.content, task.payloadApart
  -- In `due`, or in the set of its last state.
  storedScore[id] = task.finishedAtMs > 0 and task.finishedAtMs or tasks.startAtMs(task)
  if task.isOpen then wasOpen[id] = task.state == "running" end
  if task.turn then require("groups").noteLoaded(task) end
  return task
end

function tasks.get(id)
  if loaded[id] ~= nil then return loaded[id] end
  return tasks.load(id, redis.call("HGET", key.records, id))
end

function tasks.loadAll(ids)
  for index, bytes in ipairs(tasks.readRecords(ids)) do tasks.load(ids[index], bytes) end
end

local function markChanged(id)
  if not isChanged[id] then isChanged[id], changedIds[#changedIds + 1] = true, id end
end

-- As `save`, for a change that the task's group knows of.
function tasks.rewrite(task)
  loaded[task.id], task.bytes = task, false
  markChanged(task.id)
end

-- Its record, as last saved. A task may be saved several times, and is encoded once.
function tasks.bytesOf(task)
  task.bytes = task.bytes or record.encode(task)
  return task.bytes
end

function tasks.save(task)
  if tasks.isGrouped(task.id) then require("groups").noteChange(task) end
  tasks.rewrite(task)
end

function tasks.begin(task, token, leaseUntilMs)
  task.state, task.inAttempt, task.token, task.blockedUntilMs, task.leaseUntilMs = "running", true, token, 0, leaseUntilMs
  task.isOpen, task.isReported, task.isSnoozed, task.progress = shard.settings.pull, nil, nil, nil
  tasks.save(task)
end

function tasks.erase(task)
  if task.turn then tasks.groups.noteErased(task.id) end
  loaded[task.id] = false
  markChanged(task.id)
end

function tasks.largePayload(task)
  return task.payloadApart and (task.newPayload or redis.call("HGET", key.records, record.payloadField(task.id))) or false
end

-- The arguments of one command for each key, by the key's name.
local removals, additions = {}, {}

local function add(batches, name, first, second)
  local batch = batches[name] or {}
  batches[name] = batch
  local size = #batch
  batch[size + 1], batch[size + 2] = first, second
end

local function unfile(id, state)
  if state ~= "scheduled" then return add(removals, state, id) end
  add(removals, "claimed", id)
  add(removals, "due", id)
end

local deferredToMs = 0

-- Answers when the task needs the poller.
local function file(task)
  if task.state == "scheduled" then
    local set = task.isLinedUp and "lined_up" or task.isClaimed and "claimed" or "due"
    local dueAtMs = task.isLinedUp and task.dueAtMs or tasks.startAtMs(task)
    add(additions, set, dueAtMs, task.id)
    if dueAtMs > task.runAtMs then deferredToMs = math.max(deferredToMs, dueAtMs) end
    if set ~= "due" then return math.huge end
    if not shard.settings.pull then return dueAtMs - visits.LEAD_MS end
    tasks.pull = require("pull")
    tasks.pull.noteWaiting(task, dueAtMs)
    return math.huge
  elseif task.state == "running" then
    add(additions, "running", task.leaseUntilMs, task.id)
    return task.leaseUntilMs
  end
  add(additions, task.state, task.finishedAtMs, task.id)
  return shard.trimAtMs(task.state, task.finishedAtMs)
end

local function store(id, task)
  local oldTags, newTags = record.tagsOf(storedContent[id]), record.tagsOf(task and task.content)
  if oldTags ~= newTags then
    for _, entry in ipairs(record.tagEntries(shard.queue, id, oldTags)) do add(removals, "tags", entry) end
    for _, entry in ipairs(record.tagEntries(shard.queue, id, newTags)) do add(additions, "tags", "0", entry) end
  end
  local isNew = not storedState[id]
  if (isNew or not task) and tasks.isGrouped(id) then require("group-ids")[task and "add" or "remove"](shard.queue, id) end
  if storedApart[id] and not (task and task.payloadApart) then add(removals, "records", record.payloadField(id)) end
  if not task then return add(removals, "records", id) end
  add(additions, "records", id, tasks.bytesOf(task))
  if task.payloadApart and task.newPayload then add(additions, "records", record.payloadField(id), task.newPayload) end
end

-- For the metrics, which cannot visit every queue. The empty name holds the partition's total.
local function countDead(change)
  if change == 0 then return end
  redis.call("ZINCRBY", key.dead_counts, change, "")
  if redis.call("ZINCRBY", key.dead_counts, change, shard.queue) == "0" then
    redis.call("ZREM", key.dead_counts, shard.queue)
  end
end

-- Likewise: when each queue's lined-up tasks begin to be overdue.
local function noteLinedUp()
  local fromMs = redis.call("ZRANGE", key.lined_up, "0", "0", "WITHSCORES")[2]
  if fromMs then redis.call("ZADD", key.lined_up_from, fromMs, shard.queue) else redis.call("ZREM", key.lined_up_from, shard.queue) end
end

-- `hasWritten` says that the script has made a write of its own.
function tasks.commit(hasWritten)
  if tasks.groups then tasks.groups.commit() end
  -- WAIT covers only what its connection wrote, and an answer with no change may rest on a write not yet replicated.
  if #changedIds == 0 then return hasWritten or redis.call("SET", key.barrier, clock.nowMs) end

  local visitAtMs, opened = math.huge, 0
  for _, id in ipairs(changedIds) do
    local task = loaded[id]
    if storedState[id] then unfile(id, storedState[id]) end
    store(id, task)
    if task then visitAtMs = math.min(visitAtMs, file(task)) end
    if task and task.isOpen and task.state == "running" then opened = opened + 1 end
    if wasOpen[id] then opened = opened - 1 end
  end

  -- The largest batch is 256 tasks with 8 tags each, two arguments a tag: within the 8,000 that `unpack` can take.
  if removals.due and shard.hasLines() then require("lines").remove(removals.due, storedContent) end
  for name, batch in pairs(removals) do
    if name == "records" then redis.call("HDEL", key.records, unpack(batch)) else server.remove(key[name], batch, storedScore) end
  end
  for name, batch in pairs(additions) do redis.call(name == "records" and "HSET" or "ZADD", key[name], unpack(batch)) end
  if additions.lined_up or removals.lined_up then noteLinedUp() end
  countDead(#(additions.dead or {}) / 2 - #(removals.dead or {}))
  if opened ~= 0 then require("open-count").change(opened) end
  if tasks.pull then tasks.pull.commit() end
  -- Past this time every waiting task is due at its `runAt`, which lets a search by `runAt` stop.
  if deferredToMs > 0 then redis.call("ZADD", key.deferred, "GT", deferredToMs, shard.queue) end
  if visitAtMs < math.huge then visits.request(shard.queue, visitAtMs) end
end

return tasks
