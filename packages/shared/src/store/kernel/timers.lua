-- Each shard has one timer of each kind, which says when somebody must look at it. A timer may be early, and is never
-- late: whoever looks sets it anew from what the shard holds. So a needless one does no harm.
--
-- A partition has an index of them for each reader. Apis read the kind `take`, of which each priority has one, and workers `stall`. Pollers read all others,
-- whose names are the queue's, a colon and the kind. A new kind needs a handler in the poller, and nothing here.
local shards = require("shard")
local sorted = require("sorted")

-- A poller comes `LEAD_MS` before a task is due. It is told only of near timers, since it reads them once a second anyway.
-- A timer at `HELD` waits for a resume.
local timers = { LEAD_MS = 300, HEARD_WITHIN_MS = 1500, HELD = 1e15 }

local NAMES_PER_CALL = 1000

function timers.nameOf(queue, kind) return (kind == "tasks" or kind == "take") and queue or queue .. ":" .. kind end

-- Answers the index, the name and score in it, and up to when its reader must be told.
local function placeOf(shard, kind, atMs)
  -- So that put-right.lua can tell when the clock has gone back.
  if shard.nowMs > shard.seenAtMs + timers.HEARD_WITHIN_MS then shards.noteClock(shard) end
  if string.sub(kind, 1, 4) == "take" then return shard.key.pull_due, timers.nameOf(shard.queue, kind), atMs, math.huge end
  if kind == "stall" then return shard.key.stalls, shard.queue, atMs, -math.huge end
  -- However old its task is, it is no more overdue than one for now. So an overdue timer shows that no poller has come.
  local score = math.max(atMs, shard.nowMs - timers.LEAD_MS)
  return shard.key.timers, timers.nameOf(shard.queue, kind), score, shard.nowMs + timers.HEARD_WITHIN_MS
end

local function tell(index, name, atMs) redis.call("PUBLISH", index, string.format("%.0f %s", atMs, name)) end

-- Asks for a look no later than `atMs`.
function timers.request(shard, kind, atMs)
  local index, name, score, toldUpToMs = placeOf(shard, kind, atMs)
  if score < math.huge and redis.call("ZADD", index, "LT", "CH", score, name) == 1 and score < toldUpToMs then tell(index, name, score) end
end

-- In place of any earlier request. Infinity is never.
function timers.set(shard, kind, atMs)
  local index, name, score = placeOf(shard, kind, atMs)
  sorted.put(index, name, score)
end

-- Asks for a look now, if a pause holds this timer.
function timers.letGo(shard, kind)
  local atMs = redis.call("ZSCORE", shard.key.timers, timers.nameOf(shard.queue, kind))
  if tonumber(atMs) == timers.HELD then timers.request(shard, kind, shard.nowMs) end
end

-- Asks for all of these timers of the pollers at once. A poller that hears of one reads the rest.
function timers.requestNow(partition, names)
  for from = 1, #names, NAMES_PER_CALL do
    local entries = {}
    for at = from, math.min(from + NAMES_PER_CALL - 1, #names) do
      entries[#entries + 1], entries[#entries + 2] = partition.nowMs, names[at]
    end
    redis.call("ZADD", partition.key.timers, "LT", unpack(entries))
  end
  if names[1] then tell(partition.key.timers, names[1], partition.nowMs) end
end

return timers
