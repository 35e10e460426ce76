#!lua flags=no-writes
-- Answers how many tasks a shard has, and what is wrong with its sets. Each id must be in one, which fits its record.
local record = require("record")

local SETS = { "due", "claimed", "parked", "lined_up", "running", "succeeded", "dead", "cancelled", "expired" }
local FITS = { due = "scheduled", claimed = "scheduled", parked = "slots", lined_up = "group" }

return function(shard)
  local key, setOf, wrong, count = shard.key, {}, {}, 0
  for _, name in ipairs(SETS) do
    local ids = redis.call("ZRANGE", key[name], 0, 1e9)
    if #ids ~= redis.call("ZCARD", key[name]) then wrong[#wrong + 1] = name .. " is miscounted" end
    for _, id in ipairs(ids) do
      if setOf[id] then wrong[#wrong + 1] = id .. " is in " .. setOf[id] .. " and in " .. name end
      setOf[id] = name
    end
  end
  if redis.call("ZCARD", key.lines) ~= redis.call("ZCARD", key.parked) + redis.call("ZCARD", key.lined_up) then
    wrong[#wrong + 1] = "the lines and their lists differ"
  end

  local records = redis.call("HGETALL", key.records)
  for at = 1, #records, 2 do
    local id = records[at]
    if string.byte(id) ~= 0 then
      local task, set = record.decode(id, records[at + 1]), setOf[id] or "no set"
      local place = task.line and task.waitsOn or task.state
      if place ~= (FITS[set] or set) then wrong[#wrong + 1] = id .. " is " .. place .. " and in " .. set end
      count, setOf[id] = count + 1, nil
    end
  end
  for id, set in pairs(setOf) do wrong[#wrong + 1] = id .. " has no record and is in " .. set end
  return { count, wrong }
end
