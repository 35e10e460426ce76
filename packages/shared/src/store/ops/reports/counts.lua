#!lua flags=no-writes
-- Counts a shard's tasks by state, its overdue ones by what they wait on, and its schedules.
local constants = require("constants")
local server = require("server")
local sorted = require("sorted")

local function overdueIn(shard, sets)
  local overdue, oldestAtMs = { 0 }, nil
  for _, set in ipairs(sets) do
    local firstMs = sorted.firstScore(shard.key[set])
    if firstMs < shard.nowMs then
      server.countSteps(shard.key[set], firstMs, shard.nowMs, shard.nowMs - firstMs, overdue)
      oldestAtMs = math.min(oldestAtMs or firstMs, firstMs)
    end
  end
  return { tasks = overdue[1], oldestAtMs = oldestAtMs }
end

return function(shard)
  local counts, late = {}, { free = overdueIn(shard, { "due", "claimed" }) }
  for waitsOn, kind in pairs(constants.LINES) do late[waitsOn] = overdueIn(shard, { kind.list }) end
  for _, state in ipairs(constants.STATES) do
    for _, set in ipairs(state == "scheduled" and constants.WAITING_SETS or { state }) do
      counts[state] = (counts[state] or 0) + redis.call("ZCARD", shard.key[set])
    end
  end
  return { counts = counts, late = late, schedules = redis.call("ZLEXCOUNT", shard.key.schedule_index, "[\0", "(\1") }
end
