#!lua flags=allow-oom
-- Answers what the shard's watches have to tell their waiters, some at a time. The caller removes each waiter that it has told.
-- A watch goes through its waiters again and again until none is left, so a caller that dies loses nothing.
local constants = require("constants")
local sorted = require("sorted")
local timers = require("timers")
local watches = require("watches")

local FIRST_REPEAT_MS, LAST_REPEAT_MS = 50, 1000

-- Its queue has been deleted, which counts as cancelling what was left.
local function cancelMembers(shard, id, watch)
  local left = redis.call("ZLEXCOUNT", shard.key.watch_index, "(" .. watches.sectionOf("m", id), "(m" .. id .. "\1")
  watch.isOver = true
  if left == 0 then return end
  watches.noteEnd(watch, { id = watches.firstMember(shard, id), finishedAtMs = shard.nowMs })
  watch.failed, watch.telling = watch.failed + left - 1, nil
end

-- Answers how much of the step it has used.
local function tell(shard, id, news, count)
  local watch = watches.read(shard, id)
  -- Whoever gathered its members has given up.
  if watch.cursor then return watches.remove(shard, id, watch) or 0 end
  if shard.isSideQueue and not watch.isOver then cancelMembers(shard, id, watch) end
  local isOver, telling = watch.isOver or not watches.firstMember(shard, id), watch.telling or { repeatInMs = FIRST_REPEAT_MS }
  -- Each piece of news names the failures.
  count = math.ceil(count / math.ceil(#(watch.failedIds or " ") / 10))
  local entries, flagAt = watches.entries(shard, "w", id, count, telling.afterEntry), #watches.sectionOf("w", id) + 1
  for _, entry in ipairs(entries) do
    if isOver or watch.failedIds and string.sub(entry, flagAt, flagAt) == "f" then
      news[#news + 1] = { entry = entry, watchId = id, isOver = isOver, failed = watch.failed, failedIds = watch.failedIds, endedAtMs = watch.endedAtMs }
      telling.hasTold = true
    end
  end
  local againAtMs = #entries == count and 0 or telling.hasTold and shard.nowMs + telling.repeatInMs
  if not againAtMs and isOver then return watches.remove(shard, id, watch) or #entries end
  telling.afterEntry = entries[count]
  watch.telling = againAtMs == 0 and telling or { repeatInMs = math.min(2 * telling.repeatInMs, LAST_REPEAT_MS) }
  watches.write(shard, id, watch)
  redis.call("ZADD", shard.key.watch_timers, againAtMs or timers.HELD, id)
  return againAtMs == 0 and math.huge or #entries
end

return function(shard, input)
  local key, news, left = shard.key, {}, input.step
  -- A time further ahead than any that is set shows that the clock has gone back.
  local function beyondReach(count)
    local toMs = (shard.isSideQueue and "" or "(") .. string.format("%.0f", timers.HELD)
    return redis.call("ZRANGE", key.watch_timers, shard.nowMs + 2 * constants.GATHER_WITHIN_MS, toMs, "BYSCORE", "LIMIT", 0, count)
  end
  for _, ids in ipairs({ sorted.upTo(key.watch_timers, shard.nowMs, input.step), beyondReach(input.step) }) do
    for _, id in ipairs(ids) do
      if left > 0 then left = left - math.max(1, tell(shard, id, news, left)) end
    end
  end
  local nextMs = #beyondReach(1) > 0 and 0 or sorted.firstScore(key.watch_timers)
  if nextMs == math.huge and shard.isSideQueue then redis.call("UNLINK", key.watches, key.watch_index) end
  timers.set(shard, "watches", nextMs < timers.HELD and math.max(nextMs, shard.nowMs + 1) or math.huge)
  return { news = news, hasWorked = left < input.step }
end
