#!lua flags=no-writes
-- Answers how many tasks a shard has, and what is wrong with its sets. Each id must be in one, which fits its record.
local constants = require("constants")
local priorities = require("priorities")
local record = require("record")

local FITS, SETS = {}, { unpack(constants.STATES, 2) }
for _, priority in ipairs(constants.PRIORITIES) do
  for _, name in ipairs({ "due", "claimed" }) do FITS[priorities.name(name, priority)] = "scheduled " .. priority end
end
for waitsOn, kind in pairs(constants.LINES) do FITS[kind.list] = waitsOn end
for name in pairs(FITS) do SETS[#SETS + 1] = name end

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
  local listed = 0
  for _, kind in pairs(constants.LINES) do listed = listed + redis.call("ZCARD", key[kind.list]) end
  if redis.call("ZCARD", key.lines) ~= listed then wrong[#wrong + 1] = "the lines and their lists differ" end

  local records = redis.call("HGETALL", key.records)
  for at = 1, #records, 2 do
    local id = records[at]
    if string.byte(id) ~= 0 then
      local task, set = record.decode(id, records[at + 1]), setOf[id] or "no set"
      local place = task.line and task.waitsOn or task.state == "scheduled" and "scheduled " .. priorities.of(task) or task.state
      if place ~= (FITS[set] or set) then wrong[#wrong + 1] = id .. " is " .. place .. " and in " .. set end
      count, setOf[id] = count + 1, nil
    end
  end
  for id, set in pairs(setOf) do wrong[#wrong + 1] = id .. " has no record and is in " .. set end
  return { count, wrong }
end
