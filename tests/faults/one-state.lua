#!lua flags=no-writes
-- Answers how many tasks a shard has, and what is wrong with its sets. Each id must be in one, which fits its record.
-- keys: records due claimed parked lined_up running succeeded dead cancelled expired
local key = require("keys")
local record = require("record")

local WAITING = { due = true, claimed = true, parked = true, lined_up = true }
local setOf, wrong, count = {}, {}, 0

for _, name in ipairs({ "due", "claimed", "parked", "lined_up", "running", "succeeded", "dead", "cancelled", "expired" }) do
  local ids = redis.call("ZRANGE", key[name], 0, 1e9)
  if #ids ~= redis.call("ZCARD", key[name]) then wrong[#wrong + 1] = name .. " is miscounted" end
  for _, id in ipairs(ids) do
    if setOf[id] then wrong[#wrong + 1] = id .. " is in " .. setOf[id] .. " and in " .. name end
    setOf[id] = name
  end
end

local records = redis.call("HGETALL", key.records)
for at = 1, #records, 2 do
  local id = records[at]
  if string.byte(id) ~= 0 then
    local state, set = record.decode(id, records[at + 1]).state, setOf[id] or "no set"
    if state ~= (WAITING[set] and "scheduled" or set) then wrong[#wrong + 1] = id .. " is " .. state .. " and in " .. set end
    count, setOf[id] = count + 1, nil
  end
end
for id, set in pairs(setOf) do wrong[#wrong + 1] = id .. " has no record and is in " .. set end
return { count, wrong }
