-- The context of a script that works on a shard: one queue's share of a partition. With an empty queue it is the partition.
local keysOf = require("shard-keys")

-- Beside its copies of queues, a partition has two fields: the version of the pause of everything with "paused" or
-- "running", and about the latest time at which a timer was set.
-- A shard that has used what few do, such as `priority`, `hours` or endpoints, says so in a field of its own, so that the others pay nothing for them.
local shards = { PAUSE_FIELD = "*", CLOCK_FIELD = "@", USES_MARK = "+" }

function shards.open(shard, queue, index)
  shard.prefix, shard.key = KEYS[index], keysOf(KEYS[index], queue)
  local parentQueue = string.match(queue, "^[^:]*")
  local copy, pause, seenAtMs, uses =
    unpack(redis.call("HMGET", shard.key.queue_copies, parentQueue, shards.PAUSE_FIELD, shards.CLOCK_FIELD, queue .. shards.USES_MARK))
  -- A queue that was never configured may have no copy. A side queue obeys none of its parent's settings.
  local settings = copy and cjson.decode(copy) or { version = 0 }
  shard.queue, shard.parentQueue, shard.isSideQueue = queue, parentQueue, parentQueue ~= queue
  shard.settings = shard.isSideQueue and { version = settings.version } or settings
  shard.pause, shard.seenAtMs, shard.usesText, shard.uses = pause, tonumber(seenAtMs or 0), uses or "", uses and cjson.decode(uses) or {}
  -- A partition that has lost its data does not know, and so waits until it is told.
  shard.isAllPaused = not (pause and string.sub(pause, -7) == "running")
  shard.isPaused = shard.isAllPaused or shard.settings.paused
end

function shards.noteUse(shard, name)
  if shard.uses[name] then return end
  shard.uses[name] = true
  shard.usesText = cjson.encode(shard.uses)
  redis.call("HSET", shard.key.queue_copies, shard.queue .. shards.USES_MARK, shard.usesText)
end

function shards.noteClock(shard)
  shard.seenAtMs = shard.nowMs
  redis.call("HSET", shard.key.queue_copies, shards.CLOCK_FIELD, shard.nowMs)
end

-- Why a request that was checked against this version of the queue cannot be stored, if so. With `needsCopy`, the
-- partition must have that very version. So an api finds out when Redis has lost a queue that it remembers.
function shards.refusal(shard, queueVersion, needsCopy)
  if queueVersion < shard.settings.version then return "stale-queue" end
  if needsCopy and queueVersion > shard.settings.version then return "unknown-queue" end
end

return shards
