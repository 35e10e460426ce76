#!lua flags=allow-oom
-- Gives a partition what its scripts must know of a queue's settings, which is attached as text too. The highest version wins.
local claims = require("claims")
local priorities = require("priorities")
local shards = require("shard")
local sorted = require("sorted")
local timers = require("timers")

local function differs(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a ~= b end
  for name in pairs(a) do if differs(a[name], b[name]) then return true end end
  for name in pairs(b) do if a[name] == nil then return true end end
end

return function(shard, new)
  local key, nowMs, old = shard.key, shard.nowMs, shard.settings
  redis.call("SET", key.barrier, nowMs)
  if old.version >= new.version then return end
  redis.call("HSET", key.queue_copies, shard.queue, shard.attached(1))
  for _, rule in ipairs({ "hours", "bundle" }) do
    if new[rule] then shards.noteUse(shard, rule) end
  end
  if new.paused or new.pull then claims.undoAll(shard) end
  -- Set anew, so that apis hear of it. They forget the time of a shard that they find paused.
  for _, priority in ipairs(priorities.inUse(shard)) do
    timers.set(shard, priorities.name("take", priority), math.huge)
    if new.pull then timers.request(shard, priorities.name("take", priority), sorted.firstScore(priorities.key(shard, "due", priority))) end
  end
  -- The pause may have held these, even for tasks that are gone.
  for _, kind in ipairs(old.paused and { "republish", "parked", "expiry" } or {}) do timers.letGo(shard, kind) end
  if redis.call("EXISTS", key.records) == 0 then return end

  -- Every other timer may rest on the old settings too.
  timers.request(shard, "tasks", nowMs)
  if redis.call("EXISTS", key.parked) == 1 then timers.request(shard, "parked", nowMs) end
  if differs(new.perGroup, old.perGroup) or differs(new.bundle, old.bundle) then timers.request(shard, "regroup", nowMs) end
  local mayHold = redis.call("EXISTS", key.closed) == 1
  if differs(new.hours, old.hours) or mayHold and new.spreadMs ~= old.spreadMs then require("openings").review(shard, "all") end
  if new.pull then timers.request(shard, "expiry", nowMs) end
end
