#!lua flags=allow-oom
-- Gives a partition what its scripts must know of a queue's settings, which is attached as text too. The highest version wins.
local claims = require("claims")
local sorted = require("sorted")
local timers = require("timers")

return function(shard, new)
  local key, nowMs, old = shard.key, shard.nowMs, shard.settings
  redis.call("SET", key.barrier, nowMs)
  if old.version >= new.version then return end
  redis.call("HSET", key.queue_copies, shard.queue, shard.attached(1))
  if new.paused or new.pull then claims.undoAll(shard) end
  -- Set anew, so that apis hear of it. They forget the time of a shard that they find paused.
  timers.set(shard, "take", math.huge)
  -- The pause may have held these, even for tasks that are gone.
  for _, kind in ipairs(old.paused and { "republish", "parked", "expiry" } or {}) do timers.letGo(shard, kind) end
  if redis.call("EXISTS", key.records) == 0 then return end

  -- Every other timer may rest on the old settings too.
  timers.request(shard, "tasks", nowMs)
  if redis.call("EXISTS", key.parked) == 1 then timers.request(shard, "parked", nowMs) end
  if cjson.encode(new.perGroup or false) ~= cjson.encode(old.perGroup or false) then timers.request(shard, "regroup", nowMs) end
  if not new.pull then return end
  timers.request(shard, "take", sorted.firstScore(key.due))
  timers.request(shard, "expiry", nowMs)
end
