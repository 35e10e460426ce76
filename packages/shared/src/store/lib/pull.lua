-- Tells apis when a pull queue's next task is due in this partition. The time in `pull_due` may be too early, and is never
-- too late. Whenever it gets earlier it is published, so a take that waits has nothing to ask.
-- keys: pull_due due
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local pull = { EXPIRY_VISITS = shard.queue .. ":expiry" }
local dueFromMs, expiresFromMs = math.huge, math.huge

local function publish(atMs) redis.call("PUBLISH", key.pull_due, string.format("%.0f %s", atMs, shard.queue)) end

-- On a whole second, so that a backlog expires in batches.
function pull.expiryVisitMs(expiresAtMs) return math.floor(expiresAtMs / 1000) * 1000 + 1000 end

function pull.noteWaiting(task, dueAtMs)
  dueFromMs, expiresFromMs = math.min(dueFromMs, dueAtMs), math.min(expiresFromMs, shard.expiresAtMs(task))
end

function pull.commit()
  if redis.call("ZADD", key.pull_due, "LT", "CH", dueFromMs, shard.queue) == 1 then publish(dueFromMs) end
  if expiresFromMs < math.huge then visits.request(pull.EXPIRY_VISITS, pull.expiryVisitMs(expiresFromMs)) end
end

-- Makes the time exact, and answers it. Nil says that no task waits.
function pull.correct()
  local atMs = tonumber(redis.call("ZRANGE", key.due, "0", "0", "WITHSCORES")[2])
  if atMs then redis.call("ZADD", key.pull_due, atMs, shard.queue) else redis.call("ZREM", key.pull_due, shard.queue) end
  return atMs
end

-- After a change of settings. An api forgets the time of a shard that it finds paused.
function pull.announceAnew(isPull)
  if not isPull then return redis.call("ZREM", key.pull_due, shard.queue) end
  local atMs = pull.correct()
  if not atMs then return end
  publish(atMs)
  visits.request(pull.EXPIRY_VISITS, clock.nowMs)
end

return pull
