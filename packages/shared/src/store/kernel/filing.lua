-- The only code that files an id in a set. Each id is in exactly one set, which follows from its record:
--
--   scheduled   `due` by the time at which it may start, then `claimed` once a worker has been invited to start it. Both are its priority's.
--               While it waits in a line, it is in that kind of line's list instead, and has an entry in `lines`.
--   running     by the end of its lease
--   finished    in the set of its last state, by when it ended
local constants = require("constants")
local lines = require("lines")
local priorities = require("priorities")
local record = require("record")
local server = require("server")
local sorted = require("sorted")
local visits = require("visits")

local filing = {}

-- The score is nil for an attempt whose lease stays as it is.
local function placeOf(task)
  if task.line then return constants.LINES[task.waitsOn].list, lines.timeOf(task) end
  if task.state == "scheduled" then return priorities.name(task.isClaimed and "claimed" or "due", priorities.of(task)), record.startAtMs(task) end
  if task.state == "running" then return "running", task.leaseUntilMs end
  return task.state, task.finishedAtMs
end

local function isOpen(task) return task.state == "running" and task.isOpenAttempt or false end

-- By id: how each task is stored, its score and its entry in `lines`, the tasks whose entries are out of date, and those of
-- which only the record has changed.
function filing.open(shard)
  return { stored = {}, scores = {}, entries = {}, toLine = {}, staysPut = {}, log = shard.uses.log and require("log") }
end

function filing.noteLoaded(filed, task)
  local set, score = placeOf(task)
  filed.stored[task.id] = { set = set, content = task.content, bytes = task.bytes, isOpen = isOpen(task) }
  filed.scores[task.id] = score
  if task.line then filed.entries[task.id] = lines.entryOf(task) end
  if filed.log then filed.stored[task.id].logEntry = filed.log.entryOf(task) end
  if task.payloadApart then filed.stored[task.id].payloadApart = true end
end

function filing.noteChanged(filed, id, task)
  if filed.entries[id] or filed.toLine[id] or task and task.line then filed.toLine[id] = task end
end

-- `batches` has the arguments of one command for each key, by the key's name.
local function add(batches, name, first, second)
  local batch = batches[name]
  if batch then batch[#batch + 1], batch[#batch + 2] = first, second else batches[name] = { first, second } end
end

-- Rules read lines in the middle of a script, so these writes may come before the others.
function filing.writeLines(shard, filed)
  if not next(filed.toLine) then return end
  local batches = {}
  for id, task in pairs(filed.toLine) do
    local old, new = filed.entries[id], task and task.line and lines.entryOf(task) or nil
    if old and old ~= new then add(batches, "left", old) end
    if new and old ~= new then add(batches, "joined", "0", new) end
    filed.entries[id], filed.toLine[id] = new, nil
  end
  if batches.left then redis.call("ZREM", shard.key.lines, unpack(batches.left)) end
  if batches.joined then redis.call("ZADD", shard.key.lines, unpack(batches.joined)) end
end

-- For tasks that had finished before the log was begun.
function filing.addToLog(shard, tasks)
  local batches = {}
  for _, task in ipairs(tasks) do
    if task.arrival then add(batches, "log", "0", require("log").entryOf(task)) end
  end
  if batches.log then redis.call("ZADD", shard.key.log, unpack(batches.log)) end
end

local function storeRecord(shard, id, old, task, removals, additions)
  if not (old and task and old.content == task.content) then
    local oldTags, newTags = record.tagsOf(old and old.content), record.tagsOf(task and task.content)
    if oldTags ~= newTags then
      for _, entry in ipairs(record.tagEntries(shard.queue, id, oldTags)) do add(removals, "tags", entry) end
      for _, entry in ipairs(record.tagEntries(shard.queue, id, newTags)) do add(additions, "tags", "0", entry) end
    end
  end
  if old and old.payloadApart and not (task and task.payloadApart) then add(removals, "records", record.payloadField(id)) end
  if not task then return add(removals, "records", id) end
  task.bytes = task.bytes or record.encode(task)
  if not old or old.bytes ~= task.bytes then add(additions, "records", id, task.bytes) end
  if task.payloadApart and task.newPayload then add(additions, "records", record.payloadField(id), task.newPayload) end
end

-- The largest batch is 256 tasks with 8 tags each, two arguments a tag: within the 8,000 that `unpack` can take.
local function send(shard, removals, additions, scores)
  local key = shard.key
  -- A record does not say whether its task is claimed.
  for _, priority in ipairs(priorities.inUse(shard)) do
    local due = priorities.name("due", priority)
    local ids = not shard.settings.pull and removals[due]
    if ids and server.remove(priorities.key(shard, "claimed", priority), ids) == #ids then removals[due] = nil end
  end
  for name, batch in pairs(removals) do
    if name == "records" then redis.call("HDEL", key.records, unpack(batch)) else server.remove(key[name], batch, scores) end
  end
  for name, batch in pairs(additions) do redis.call(name == "records" and "HSET" or "ZADD", key[name], unpack(batch)) end
end

-- For the metrics, which cannot visit every queue. The empty name has the partition's total.
local function summarise(shard, removals, additions)
  local key, died = shard.key, #(additions.dead or "") / 2 - #(removals.dead or "")
  sorted.count(key.dead_counts, shard.queue, died)
  sorted.count(key.dead_counts, "", died)
  if additions.expired or removals.expired then
    sorted.put(key.last_expired, shard.queue, tonumber(redis.call("ZRANGE", key.expired, "0", "0", "REV", "WITHSCORES")[2]) or math.huge)
  end
  local hasChanged, firstMs = false, math.huge
  for _, kind in pairs(constants.LINES) do hasChanged = hasChanged or kind.makesLate and (additions[kind.list] or removals[kind.list]) end
  if not hasChanged then return end
  for _, kind in pairs(constants.LINES) do firstMs = math.min(firstMs, kind.makesLate and sorted.firstScore(key[kind.list]) or firstMs) end
  sorted.put(key.lined_up_from, shard.queue, firstMs)
end

-- The fast path's tasks. Those of one script all go from the same set to the same place, and `opened` counts open attempts.
function filing.noteMove(filed, id, bytes, from, oldScore, to, score, opened)
  local moves = filed.moves
    or { ids = {}, records = {}, entries = {}, from = from, to = to, score = string.format("%.0f", score), opened = 0 }
  local count = #moves.ids + 1
  moves.ids[count], moves.records[2 * count - 1], moves.records[2 * count] = id, id, bytes
  moves.entries[2 * count - 1], moves.entries[2 * count] = moves.score, id
  filed.moves, filed.scores[id], moves.opened = moves, oldScore, moves.opened + opened
end

-- Answers whether there were any.
function filing.writeMoves(shard, filed)
  local moves = filed.moves
  if not moves then return false end
  send(shard, { [moves.from] = moves.ids }, { records = moves.records, [moves.to] = moves.entries }, filed.scores)
  sorted.count(shard.key.open_counts, shard.queue, moves.opened)
  visits.expect(shard, moves.to, tonumber(moves.score))
  filed.moves = nil
  return true
end

function filing.write(shard, filed, ids, byId)
  if filing.writeMoves(shard, filed) and #ids == 0 then return end
  local removals, additions, firstScores, opened, deferredToMs = {}, {}, {}, 0, 0
  for _, id in ipairs(ids) do
    local old, task, set, score = filed.stored[id], byId[id], nil, nil
    storeRecord(shard, id, old, task, removals, additions)
    local oldEntry, entry = old and old.logEntry, filed.log and task and filed.log.entryOf(task)
    if oldEntry and oldEntry ~= entry then add(removals, "log", oldEntry) end
    if entry and oldEntry ~= entry then add(additions, "log", "0", entry) end
    if task and not filed.staysPut[id] then set, score = placeOf(task) end
    if old and not (filed.staysPut[id] or set == "running" and old.set == set) then add(removals, old.set, id) end
    if score then
      add(additions, set, score, id)
      firstScores[set] = math.min(firstScores[set] or score, score)
      if task.state == "scheduled" and score > task.runAtMs then deferredToMs = math.max(deferredToMs, score) end
    end
    opened = opened + (task and isOpen(task) and 1 or 0) - (old and old.isOpen and 1 or 0)
  end

  filing.writeLines(shard, filed)
  send(shard, removals, additions, filed.scores)
  -- WAIT covers only what its connection wrote, and an answer with no change may rest on a write not yet replicated.
  if not (additions.records or removals.records) then redis.call("SET", shard.key.barrier, shard.nowMs) end
  -- No worker holds the permits of open attempts, so a concurrency counts these.
  sorted.count(shard.key.open_counts, shard.queue, opened)
  -- Past this time every waiting task is due at its `runAt`, which lets a search by `runAt` stop.
  if deferredToMs > 0 and not shard.isSideQueue then redis.call("ZADD", shard.key.deferred, "GT", deferredToMs, shard.queue) end
  summarise(shard, removals, additions)
  for set, score in pairs(firstScores) do visits.expect(shard, set, score) end
end

-- `entries` are ids and scores, as ZRANGE answers them.
local function addAll(set, entries, count)
  local swapped = {}
  for at = 1, 2 * count, 2 do swapped[at], swapped[at + 1] = entries[at + 1], entries[at] end
  if count > 0 then redis.call("ZADD", set, unpack(swapped)) end
end

-- Claims the first `count` of `due`, whose entries the caller has read.
function filing.claim(shard, priority, entries, count)
  addAll(priorities.key(shard, "claimed", priority), entries, count)
  if count > 0 then redis.call("ZPOPMIN", priorities.key(shard, "due", priority), count) end
end

function filing.unclaimAll(shard, priority)
  local claimed = priorities.key(shard, "claimed", priority)
  local entries = redis.call("ZRANGE", claimed, 0, -1, "WITHSCORES")
  addAll(priorities.key(shard, "due", priority), entries, #entries / 2)
  redis.call("DEL", claimed)
end

return filing
