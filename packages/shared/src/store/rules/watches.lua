-- A watch follows some of a shard's tasks for those that wait for them. Its members are one task, or those that had a tag
-- when watch.lua went through them. Each unfinished member's record names the watch, so other tasks cost it nothing. It
-- counts a failure as that happens, so a purge changes nothing.
--
--   `watches`        by id, its state: `source`, `failed`, `failedIds`, `endedAtMs`, and `cursor` until it has all members.
--                    By source, the id of a watch that is still true of it, which further waiters share.
--   `watch_index`    its unfinished members, and its waiters
--   `watch_timers`   when the poller must look at it: see read-news.lua
local constants = require("constants")
local record = require("record")
local sorted = require("sorted")
local timers = require("timers")

local watches = {}

function watches.sourceOf(id, tag) return id and "#" .. id or "=" .. tag end

-- How its entries in the index begin. `kind` is "m" for members, and "w" for waiters.
function watches.sectionOf(kind, id) return kind .. id .. "\0" end

function watches.entries(shard, kind, id, count, afterEntry)
  return sorted.between(shard.key.watch_index, "(" .. (afterEntry or watches.sectionOf(kind, id)), "(" .. kind .. id .. "\1", count)
end

function watches.firstMember(shard, id)
  local entry = watches.entries(shard, "m", id, 1)[1]
  return entry and string.sub(entry, #watches.sectionOf("m", id) + 1)
end

function watches.read(shard, id)
  local stored = id and redis.call("HGET", shard.key.watches, id)
  return stored and cjson.decode(stored)
end

function watches.write(shard, id, watch) redis.call("HSET", shard.key.watches, id, cjson.encode(watch)) end

-- Its members keep their marks and entries, until they end or are watched again.
function watches.remove(shard, id, watch)
  redis.call("HDEL", shard.key.watches, id)
  redis.call("ZREM", shard.key.watch_timers, id)
  if redis.call("HGET", shard.key.watches, watch.source) == id then redis.call("HDEL", shard.key.watches, watch.source) end
end

function watches.lookAt(shard, id, atMs)
  redis.call("ZADD", shard.key.watch_timers, atMs, id)
  if atMs < timers.HELD then timers.request(shard, "watches", atMs) end
end

function watches.noteEnd(watch, task)
  watch.endedAtMs = math.max(watch.endedAtMs, task.finishedAtMs)
  if task.state == "succeeded" then return end
  watch.failed, watch.failedIds = watch.failed + 1, watch.failedIds or {}
  if #watch.failedIds < constants.AFTER_IDS then table.insert(watch.failedIds, task.id) end
end

local function outdate(changes, task)
  changes.outdated[watches.sourceOf(task.id)] = true
  for tag in string.gmatch(record.tagsOf(task.content), "[^\n]+") do changes.outdated[watches.sourceOf(nil, tag)] = true end
end

function watches.noteChange(tasks, task, old)
  tasks.ofRules.watches = tasks.ofRules.watches or { outdated = {}, ended = {} }
  local changes, watchIds = tasks.ofRules.watches, old and old.watches
  local goesOn = task == old and (old.savedState == "scheduled" or old.savedState == "running")
  if task and not goesOn then outdate(changes, task) end
  if old and task ~= old and old.state ~= "succeeded" then outdate(changes, old) end
  if not watchIds then return end
  -- A replacement takes the member's place, whatever its tags.
  task.watches = task.finishedAtMs == 0 and watchIds or nil
  for _, id in ipairs(task.watches and {} or watchIds) do
    changes.ended[id] = changes.ended[id] or {}
    table.insert(changes.ended[id], { id = task.id, state = task.state, finishedAtMs = task.finishedAtMs })
  end
end

-- Its waiters hear of its first failure, and of its last end. A watch that was given up leaves only its members to remove.
local function noteEnds(shard, id, members)
  local watch, entries = watches.read(shard, id), {}
  for index, member in ipairs(members) do entries[index] = watches.sectionOf("m", id) .. member.id end
  redis.call("ZREM", shard.key.watch_index, unpack(entries))
  if not watch then return end
  local hadFailed = watch.failedIds
  for _, member in ipairs(members) do watches.noteEnd(watch, member) end
  if not watch.cursor and (watch.failedIds and not hadFailed or not watches.firstMember(shard, id)) then
    watch.telling = nil
    watches.lookAt(shard, id, 0)
  end
  watches.write(shard, id, watch)
end

function watches.commit(tasks)
  local changes, sources = tasks.ofRules.watches, {}
  for source in pairs(changes.outdated) do sources[#sources + 1] = source end
  if #sources > 0 then redis.call("HDEL", tasks.shard.key.watches, unpack(sources)) end
  for id, members in pairs(changes.ended) do noteEnds(tasks.shard, id, members) end
end

return watches
